#include <fmt/format.h>

#include "seriatim/models.hpp"

namespace seriatim {
namespace {

template <class M>
AnyModel make(const Value& start) {
  return M(start);
}

constexpr std::pair<std::string_view, AnyModel (*)(const Value&)> built_in_models[] = {
    {"register", make<models::Register>},
    {"cas-register", make<models::Register>},
    {"kv", make<models::KeyValue>},
    {"multi-register", make<models::MultiRegister>},
    {"counter", make<models::Counter>},
    {"set", make<models::Set>},
    {"queue", make<models::Queue>},
    {"unordered-queue", make<models::UnorderedQueue>},
    {"priority-queue", make<models::PriorityQueue>},
    {"stack", make<models::Stack>},
    {"mutex", make<models::Mutex>},
};

}  // namespace

std::vector<std::string> built_in_model_names() {
  std::vector<std::string> names;
  for (const auto& [name, maker] : built_in_models) names.emplace_back(name);
  return names;
}

AnyModel built_in_model(std::string_view name, const Value& start) {
  for (const auto& [known, maker] : built_in_models) {
    if (known == name) return maker(start);
  }
  throw std::invalid_argument(fmt::format("there is no model '{}': the built-in ones are {}", name,
                                          fmt::join(built_in_model_names(), ", ")));
}

CheckResult check(const AnyModel& model, const History<>& history, const CheckOptions& options) {
  return detail::check(*model.bind(history), options);
}

std::vector<OperationIndex> linearization(const AnyModel& model, const History<>& history,
                                          const CheckResult& result) {
  return detail::linearization(*model.bind(history), result);
}

Timeline timeline_of(const AnyModel& model, const History<>& history, const CheckResult& result) {
  return detail::timeline_of(*model.bind(history), result);
}

}  // namespace seriatim
