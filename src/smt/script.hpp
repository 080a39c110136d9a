#pragma once

#include <string>

#include "smt/term.hpp"

namespace seriatim::smt {

struct Script {
  // SMT-LIB that declares and asserts. Names are numbered as they appear, so the text depends on
  // the formula alone, and can be its key in a cache.
  std::string text;
  std::size_t probes = 0;
  // Whether each universal fact is a local axiom: one whose instances at the terms of a query are
  // all that a model needs. Then a solver that has run out of instances has found a model.
  bool is_local = true;
  // Whether it passes arrays to functions that the solver does not know, and equates none.
  bool only_passes_arrays = false;
};

// Asserts the formula, with only the declarations and axioms that it can reach. The names
// |probe 0|, |probe 1|... stand for the probes, so that a model can be asked for their values.
Script write_script(const Terms& terms, Term formula, const TermList& probes = {});

}  // namespace seriatim::smt
