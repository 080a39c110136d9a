#pragma once

#include <string>

#include "smt/term.hpp"

namespace seriatim::smt {

struct Script {
  // SMT-LIB that declares and asserts. Names are numbered as they appear, so the text depends on
  // the formula alone, and can be its key in a cache.
  std::string text;
  std::size_t probes = 0;
  bool has_quantifier = false;
};

// Asserts the formula, with only the declarations and axioms that it can reach. The constants
// |probe 0|, |probe 1|... equal the probes, so that a model can be asked for their values.
Script write_script(const Terms& terms, Term formula, const TermList& probes = {});

}  // namespace seriatim::smt
