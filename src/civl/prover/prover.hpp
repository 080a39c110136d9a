#pragma once

#include "report/report.hpp"
#include "seriatim/prove.hpp"

namespace seriatim::civl {

struct Proved {
  report::Report report;
  std::size_t obligations = 0;
  std::vector<std::string> trusted = {};
  std::optional<Timeline> schedule = {};
};

// Runs every stage. Only a file that cannot be written makes it throw.
Proved prove_program(std::vector<ProgramText> program, const ProveOptions& options);

}  // namespace seriatim::civl
