#include "cli/command.hpp"

namespace seriatim::cli {

std::vector<Option> CommonOptions::options() {
  return {
      {"--json", "", "Print one JSON object on one line for each input", &json},
      {"--junit", "FILE", "Also write the results as JUnit XML", &junit},
      {"--sarif", "FILE", "Also write the findings as SARIF", &sarif},
      {"--timeout", "SECONDS", "Give up on an input after this long, with the verdict unknown",
       &timeout},
      {"--memory", "SIZE",
       "Give up on reaching this much memory, such as 512M or 4G (default: 3/4 of the machine's)",
       Size{&memory}},
      {"--jobs", "N", "Use this many cores (default: all)", &jobs},
  };
}

}  // namespace seriatim::cli
