#include "check/models/common.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/wording.hpp"

namespace seriatim {
namespace checking {
namespace {

class Opening final : public detail::Specialist {
 public:
  Opening(const History<>& history, Vet vet, Opener opener)
      : history_(history), vet_(std::move(vet)), opener_(std::move(opener)) {}

  std::unique_ptr<Object> open(std::span<const Index> ids) const override {
    try {
      return opener_(ids);
    } catch (const HistoryError&) {
      std::ranges::for_each(history_, vet_);
      throw;
    }
  }

 private:
  const History<>& history_;
  Vet vet_;
  Opener opener_;
};

}  // namespace

std::string brief(const Value& value) { return report::shortened(value.to_json(), 60); }

void reject_name(const Operation<>& operation, std::string_view model,
                 std::initializer_list<Value> names) {
  std::vector<std::string_view> texts;
  for (const Value& name : names) texts.push_back(name.text());
  throw HistoryError(fmt::format("the {} model has no operation {}: it has {}", model,
                                 brief(operation.input.f), fmt::join(texts, ", ")),
                     operation.line);
}

void reject_input(const Operation<>& operation, std::string_view expected) {
  throw HistoryError(fmt::format("{} takes {}, not {}", operation.input.f.text(), expected,
                                 brief(operation.input.input)),
                     operation.line);
}

void reject_output(const Operation<>& operation, std::string_view expected) {
  throw HistoryError(fmt::format("{} returns {}, not {}", operation.input.f.text(), expected,
                                 brief(operation.output)),
                     operation.line);
}

void require_start(bool fits, const Value& start, std::string_view expected) {
  if (fits || start.is_null()) return;
  throw std::invalid_argument(
      fmt::format("this model starts as {}, not {}", expected, brief(start)));
}

models::Specialist opening(const History<>& history, Vet vet, Opener opener) {
  return std::make_shared<Opening>(history, std::move(vet), std::move(opener));
}

}  // namespace checking

namespace models {

namespace f = checking::f;

template <class StateType>
std::string BuiltIn<StateType>::describe(const Call& call, const Value* output) {
  std::string text(call.f.text());
  if (call.f == f::txn)
    return text + ' ' + (output && output->is_array() ? *output : call.input).to_json();
  const bool asks =
      call.f == f::read || call.f == f::get || call.f == f::dequeue || call.f == f::pop;
  const bool has_input = !asks && (!call.input.is_null() || call.f == f::write);
  if (has_input) text += ' ' + call.input.to_json();
  // Jepsen's completions repeat the input where there is nothing to return.
  const bool tells = call.f != f::write && output && output->boolean();
  if (output && (asks || tells)) text += " → " + output->to_json();
  return text;
}

template <class StateType>
std::string BuiltIn<StateType>::describe(const State& state) {
  if constexpr (std::same_as<State, bool>) {
    return state ? "held" : "free";
  } else if constexpr (std::same_as<State, std::int64_t>) {
    return std::to_string(state);
  } else if constexpr (std::same_as<State, std::map<Value, Value>>) {
    return Value::object({state.begin(), state.end()}).to_json();
  } else if constexpr (std::same_as<State, Value>) {
    return state.to_json();
  } else if constexpr (std::same_as<State, std::string>) {
    // Appends happen at the end, so that is the part to show.
    constexpr std::size_t longest = 56;
    if (state.size() <= longest) return Value(state).to_json();
    std::size_t start = state.size() - longest;
    while (start < state.size() && (state[start] & 0xC0) == 0x80) ++start;
    return Value("…" + state.substr(start)).to_json();
  } else {
    constexpr std::size_t shown_at_each_end = 4;
    std::string text;
    for (auto item = state.begin(); item != state.end(); ++item) {
      text += (text.empty() ? "" : ", ") + item->to_json();
      if (state.size() > 2 * shown_at_each_end + 1 &&
          item == std::next(state.begin(), shown_at_each_end - 1)) {
        text += fmt::format(", … {} more", state.size() - 2 * shown_at_each_end);
        item = std::prev(state.end(), shown_at_each_end + 1);
      }
    }
    return '[' + text + ']';
  }
}

template class BuiltIn<Value>;
template class BuiltIn<bool>;
template class BuiltIn<std::int64_t>;
template class BuiltIn<std::string>;
template class BuiltIn<std::deque<Value>>;
template class BuiltIn<std::set<Value>>;
template class BuiltIn<std::multiset<Value>>;
template class BuiltIn<std::map<Value, Value>>;

}  // namespace models
}  // namespace seriatim
