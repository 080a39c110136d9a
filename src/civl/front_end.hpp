#pragma once

#include <memory>
#include <string>
#include <vector>

#include "civl/syntax/program.hpp"
#include "report/report.hpp"

namespace seriatim::civl {

struct Parsed {
  std::unique_ptr<Program> program;     // Null if there are errors.
  std::vector<report::Finding> errors;  // In the order of the source.
};

// Parses the sources as one program, with the library `base` and those named, then resolves its
// names and infers its types. A name that ends in .bpl is in Boogie's notation, any other in the
// paper's.
Parsed parse_program(std::vector<Source> sources, const std::vector<std::string>& libraries = {});

std::vector<std::string> library_names();

}  // namespace seriatim::civl
