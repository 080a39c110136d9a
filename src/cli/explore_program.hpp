#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "report/report.hpp"
#include "runtime/host/supervise.hpp"
#include "system/files.hpp"

namespace seriatim::cli {

// The instrumented executable that `seriatim explore` was given, or has built.
class ExploredProgram {
 public:
  // Returns why there is no program, if there is none. An empty `compiler` is the default.
  std::optional<report::Finding> prepare(const Invocation& invocation, const std::string& compiler,
                                         const system::Budget& budget);

  // Of the executable and its arguments.
  std::uint64_t hash() const;
  runtime::Result explore(const runtime::Request& request, const system::Budget& budget,
                          const std::function<void(const runtime::Status&)>& on_status) const;
  // Hands the terminal to gdb, which stops where the execution fails.
  void debug(const std::string& token) const;

 private:
  std::optional<report::Finding> compile(const Invocation& invocation, const std::string& compiler,
                                         const system::Budget& budget);

  std::optional<system::TemporaryFolder> folder_;
  std::vector<std::string> command_;
};

}  // namespace seriatim::cli
