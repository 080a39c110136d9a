#include "objects/results.hpp"

#include <fmt/core.h>

#include <ostream>
#include <stdexcept>

#include "report/wording.hpp"
#include "seriatim/history_file.hpp"
#include "seriatim/models.hpp"

namespace seriatim {

std::ostream& operator<<(std::ostream& out, const ObjectResult& result) {
  return out << report::printable(result.report);
}

namespace objects {

ObjectResult result_of(Verdict verdict, std::string kind, std::string message,
                       const std::string& evidence) {
  std::string report = fmt::format("{}: {}\n", name_of(verdict), message);
  if (!evidence.empty()) report += '\n' + evidence;
  return {.verdict = verdict,
          .kind = std::move(kind),
          .message = std::move(message),
          .report = std::move(report)};
}

ObjectResult guarded(const std::function<ObjectResult()>& test) {
  try {
    return test();
  } catch (const std::invalid_argument& mistake) {
    return result_of(Verdict::error, "usage", mistake.what());
  } catch (const HistoryError& mistake) {
    return result_of(Verdict::error, "usage", mistake.what());
  } catch (const LimitReached& limit) {
    return result_of(Verdict::unknown, "limit", limit.what());
  } catch (const ModelError& mistake) {
    return result_of(Verdict::error, "model", mistake.what());
  }
}

Limits remainder(Limits whole, const system::Budget& budget) {
  if (const std::optional<double> left = budget.seconds_left()) {
    whole.timeout = std::chrono::duration<double>(*left);
  }
  return whole;
}

}  // namespace objects
}  // namespace seriatim
