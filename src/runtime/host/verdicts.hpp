#pragma once

#include <functional>
#include <string>

#include "report/report.hpp"
#include "runtime/host/supervise.hpp"
#include "seriatim/timeline.hpp"

namespace seriatim::runtime {

// `replay_note` says how to run the execution that a token names.
report::Report report_of(const std::string& input, const ExploreOptions& options,
                         const Result& result,
                         const std::function<std::string(const std::string& token)>& replay_note);

// The trace of the report's first finding.
Timeline timeline_of(const report::Report& report, const Status& status);

// Null if there are none.
const Problem* worst_problem(const Status& status);

}  // namespace seriatim::runtime
