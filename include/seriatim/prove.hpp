#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "seriatim/limits.hpp"
#include "seriatim/timeline.hpp"
#include "seriatim/verdict.hpp"

namespace seriatim {

// Part of a CIVL program. A name that ends in .bpl is in Boogie's notation, any other in the
// paper's.
struct ProgramText {
  std::string name;
  std::string text;
};

struct ProveOptions {
  std::vector<std::string> libraries = {};  // "node", "set_size"
  // Z3's executable. If empty: $SERIATIM_Z3, the one installed with Seriatim, or `z3` on PATH.
  std::string solver = {};
  unsigned seed = 0;
  // Where proved obligations are remembered from one run to the next. If empty, they are not.
  std::string cache_folder = {};
  // Waives, and lists, the proofs that code after a non-mover ends and does not block, that a
  // function's recursion is not circular, and that sets whose sizes are taken are finite.
  bool assume_termination = false;
  // If not empty, each obligation that needs the solver is written there as SMT-LIB.
  std::string dump_folder = {};
  // Adds to the report a count of the obligations by kind, and names the slow ones.
  bool statistics = false;

  // The bounds of the search for a failing execution, which follows a failed proof.
  unsigned search_threads = 3;  // Zero is no search.
  unsigned search_steps = 8;
  // Searches even if the proof goes through, as a check on the prover itself.
  bool always_search = false;

  Limits limits = {};
};

struct ProofResult {
  struct Finding {
    std::string kind;  // "non-interference"
    std::string message;
    std::string file;
    int line = 0;
  };

  Verdict verdict = Verdict::unknown;
  std::vector<Finding> findings = {};
  std::size_t obligations = 0;
  std::vector<std::string> trusted = {};
  std::optional<Timeline> schedule = {};  // An execution that fails, if one was found.
  std::string text = {};                  // The report, as the command prints it.
};

// Proves the texts as one program. A mistake in them, or a missing solver, is the verdict `error`.
ProofResult prove(std::vector<ProgramText> program, const ProveOptions& options = {});

}  // namespace seriatim
