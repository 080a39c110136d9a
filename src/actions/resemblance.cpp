// A search through a model's steps is hopeless on long histories of queues and stacks, which the
// monitors decide at once. So a specification is probed with tokens for elements, under the rule
// that whatever could tell two tokens apart fails the probe. What holds for tokens then holds for
// any values.
//
// If the state is a function of the contents, as with a Vec or a list, trying each length that the
// history can reach shows that the specification is that collection. If not, as with a map and two
// counters, the monitor only suggests an order, which counts once the specification has replayed
// it.
#include "actions/resemblance.hpp"

#include "actions/data.hpp"
#include "check/models/common.hpp"

namespace seriatim::actions {
namespace {

using checking::Index;
using Entry = Specification::Entry;

// Comparing the states of a queue costs their length.
constexpr std::size_t longest_queue_shown = 4'000;

class Probe {
 public:
  Probe(const Value& empty, const Action& insertion, const Action& removal)
      : empty_(empty), insertion_(insertion), removal_(removal) {}

  // These throw Fault for actions that look at elements, block or choose.
  bool takes_newest() const {
    const Value two = insert(insert(empty_, 0), 1);
    return remove(two).first_result == some(1);
  }

  bool is_collection(bool newest, std::size_t longest) const {
    const Action::Outcome nothing = remove(empty_);
    if (nothing.state != empty_ || nothing.first_result != records::make(0, {})) return false;
    Value all = empty_;
    Value left = empty_;  // What a removal should leave.
    for (std::size_t i = 0; i < longest; ++i) {
      if (i > 0) left = newest ? all : insert(left, i);
      all = insert(all, i);
      const Action::Outcome removed = remove(all);
      if (removed.state != left || removed.first_result != some(newest ? i : 0)) return false;
    }
    return true;
  }

 private:
  static Value token(std::size_t number) { return std::to_string(number); }
  static Value some(std::size_t number) { return records::make(1, {token(number)}); }

  static Action::Outcome run(const Action& action, Frame frame, const Value& state) {
    frame.probing = true;
    std::vector<Action::Outcome> outcomes;
    action.run(frame, state, outcomes);
    if (outcomes.size() != 1) throw Fault{};
    return outcomes[0];
  }

  Value insert(const Value& state, std::size_t number) const {
    Frame frame = insertion_.frame_in(state);
    frame[insertion_.input(0)] = token(number);
    return run(insertion_, std::move(frame), state).state;
  }
  Action::Outcome remove(const Value& state) const {
    return run(removal_, removal_.frame_in(state), state);
  }

  const Value& empty_;
  const Action& insertion_;
  const Action& removal_;
};

// The only two procedures that the history uses, if their signatures are those of a collection's.
std::optional<std::pair<const Entry*, const Entry*>> insertion_and_removal(
    const Specification& specification, const History<>& history) {
  const Entry* roles[2] = {};
  for (const Operation<>& operation : history) {
    const Entry& entry = specification.entry_of(operation.input);
    const bool removes = entry.inputs.empty();
    const Entry* known = std::exchange(roles[removes], &entry);
    if ((known && known != &entry) || entry.inputs.size() + entry.outputs.size() != 1)
      return std::nullopt;
    if (!removes && operation.input.input.is_null()) return std::nullopt;
  }
  if (!roles[0] || !roles[1]) return std::nullopt;
  const civl::Type* element = roles[0]->procedure->inputs[0]->type;
  const civl::Type* result = roles[1]->procedure->outputs[0]->type;
  const bool is_atom = element->kind == civl::Type::Kind::integer ||
                       (element->kind == civl::Type::Kind::declared && !element->is_datatype() &&
                        !is_vector(element));
  if (!is_atom || !result->is_builtin("Option") || result->arguments[0] != element)
    return std::nullopt;
  return std::pair(roles[0], roles[1]);
}

// No order that real time allows has more elements inside at once, on any key.
std::size_t longest_possible(const History<>& history, const Value& insert) {
  std::unordered_map<Value, std::vector<std::pair<Time, bool>>> events;
  for (const Operation<>& operation : history) {
    if (operation.input.f == insert) {
      events[operation.input.key].emplace_back(operation.call, false);
    } else if (operation.returned() && !operation.output.is_null()) {
      events[operation.input.key].emplace_back(operation.ret, true);
    }
  }
  std::int64_t longest = 0;
  for (auto& [key, times] : events) {
    std::ranges::sort(times);
    std::int64_t length = 0;
    for (const auto& [time, leaves] : times) longest = std::max(longest, length += leaves ? -1 : 1);
  }
  return static_cast<std::size_t>(longest);
}

class Resemblance final : public detail::Specialist {
 public:
  Resemblance(History<> renamed, bool newest, bool exact)
      : renamed_(std::move(renamed)),
        collection_(newest ? models::Stack().specialist(renamed_)
                           : models::Queue().specialist(renamed_)),
        exact_(exact) {}

  std::unique_ptr<checking::Object> open(std::span<const Index> ids) const override {
    return exact_ ? collection_->open(ids) : nullptr;
  }
  std::unique_ptr<checking::Object> look_alike(std::span<const Index> ids) const override {
    return exact_ ? nullptr : collection_->open(ids);
  }

 private:
  History<> renamed_;
  models::Specialist collection_;
  bool exact_;
};

}  // namespace

models::Specialist collection_specialist(const Specification& specification,
                                         const History<>& history) {
  const auto roles = insertion_and_removal(specification, history);
  if (!roles) return nullptr;
  const Probe probe(specification.initial(), *roles->first->action, *roles->second->action);
  bool newest = false;
  try {
    newest = probe.takes_newest();
  } catch (const Fault&) {
    return nullptr;
  }
  namespace f = checking::f;
  const Value& insert = newest ? f::push : f::enqueue;
  History<> renamed = history;
  for (Operation<>& operation : renamed) {
    const bool inserts = &specification.entry_of(operation.input) == roles->first;
    operation.input.f = inserts ? insert : newest ? f::pop : f::dequeue;
    if (inserts) operation.output = {};
  }
  const std::size_t longest = longest_possible(renamed, insert);
  bool exact = false;
  try {
    exact = (newest || longest <= longest_queue_shown) && probe.is_collection(newest, longest);
  } catch (const Fault&) {
    // It may still be one for the lengths that this history really had.
  }
  return std::make_shared<Resemblance>(std::move(renamed), newest, exact);
}

}  // namespace seriatim::actions
