#pragma once

#include <string>

#include "report/report.hpp"
#include "seriatim/models.hpp"

namespace seriatim::cli {

// `with_order` adds the linearization, or the longest partial one.
report::Report report_of_check(const std::string& input, const AnyModel& model,
                               const History<>& history, const CheckResult& result,
                               bool with_order);

}  // namespace seriatim::cli
