#include "runtime/host/supervise.hpp"

#include <algorithm>
#include <csignal>
#include <stdexcept>

namespace seriatim::runtime {

Request request_for(const ExploreOptions& options, const system::Budget& budget) {
  if (!options.replay.empty() && !from_token(options.replay)) {
    throw std::invalid_argument("the replay token is not one that Seriatim printed");
  }
  if (!options.replay.empty() + options.preemptions.has_value() + options.samples.has_value() > 1) {
    throw std::invalid_argument("a replay, a preemption bound and sampling exclude one another");
  }
  if (std::ranges::count(options.suppressions, "") != 0)
    throw std::invalid_argument("a suppression is empty");
  Request request{options, budget.jobs(), budget.memory()};
  if (const auto replay = from_token(options.replay))
    request.options.memory_model = replay->memory_model;
  return request;
}

Result supervise(pid_t explorer, const std::function<bool(std::string&)>& receive,
                 const system::Budget& budget,
                 const std::function<void(const Status&)>& on_status) {
  constexpr double seconds_to_stop = 2;
  Result result;
  std::string received;
  double stopped_at = 0;
  for (bool is_open = true; is_open && !result.status.is_final;) {
    is_open = receive(received);
    while (const std::optional<std::string> message = take_frame(received)) {
      if (std::optional<Status> status = decode<Status>(*message))
        result.status = std::move(*status);
      if (on_status && !result.status.is_final) on_status(result.status);
    }
    if (result.cut_short) {
      is_open &= budget.seconds_spent() < stopped_at + seconds_to_stop;
    } else if ((result.cut_short = budget.exhausted())) {
      stopped_at = budget.seconds_spent();
      kill(explorer, SIGTERM);
    }
  }
  if (result.status.out_of_memory) result.cut_short = budget.exhausted(SIZE_MAX);
  if (!result.status.is_final && !result.cut_short) {
    result.cut_short =
        "the process that was exploring died; the program may have overwritten its memory";
  }
  if (result.status.is_final && result.status.work.empty()) result.cut_short.reset();
  return result;
}

}  // namespace seriatim::runtime
