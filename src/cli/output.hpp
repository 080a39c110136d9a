#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "report/report.hpp"

namespace seriatim::cli {

// Where a command's reports go: standard output at once, and JUnit and SARIF files at the end.
class Output {
 public:
  Output(std::string command, CommonOptions options);

  // Throws std::system_error if standard output cannot be written.
  void add(const report::Report& report);
  // Forgets the verdicts so far, for a command that runs the same input again.
  void start_over();
  void write_files() const;

  bool json() const { return options_.json; }
  Verdict verdict() const { return verdict_; }

 private:
  std::string command_;
  CommonOptions options_;
  bool colour_;
  Verdict verdict_ = Verdict::holds;
  std::vector<report::Report> kept_;
};

}  // namespace seriatim::cli
