#include "cli/output.hpp"

#include <unistd.h>

#include <cstdlib>

#include "system/descriptor.hpp"
#include "system/files.hpp"

namespace seriatim::cli {

Output::Output(std::string command, CommonOptions options)
    : command_(std::move(command)),
      options_(std::move(options)),
      colour_(isatty(STDOUT_FILENO) && !std::getenv("NO_COLOR")) {}

void Output::add(const report::Report& report) {
  verdict_ = worst(verdict_, report.verdict);
  if (!options_.junit.empty() || !options_.sarif.empty()) kept_.push_back(report);
  const std::string text = options_.json ? to_json(report) : to_text(report, colour_);
  if (!system::write_all(STDOUT_FILENO, text)) system::throw_errno("cannot write the report");
}

void Output::start_over() {
  verdict_ = Verdict::holds;
  kept_.clear();
}

void Output::write_files() const {
  if (!options_.junit.empty()) system::write_file(options_.junit, to_junit(command_, kept_));
  if (!options_.sarif.empty()) system::write_file(options_.sarif, to_sarif(kept_));
}

}  // namespace seriatim::cli
