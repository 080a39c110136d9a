#include "actions/doubt.hpp"
#include "actions/locality.hpp"
#include "actions/resemblance.hpp"
#include "actions/specification.hpp"
#include "seriatim/actions.hpp"

namespace seriatim {
namespace {

using actions::Specification;

class ActionModel : public models::OfCalls {
 public:
  using State = Value;

  ActionModel(const std::string& path, const Value& start)
      : specification_(std::make_shared<const Specification>(path, start)) {}

  const State& initial() const { return specification_->initial(); }
  std::vector<State> successors(const State& state, const Call& call, const Value* output) const {
    bool read_unspecified = false;
    return specification_->successors(state, call, output, read_unspecified);
  }
  bool read_only(const Call& call, const Value*) const { return action_of(call).is_read_only(); }
  bool overwrites(const Call& call, const Value*) const { return action_of(call).overwrites(); }

  std::string describe(const State& state) const { return specification_->describe(state); }
  std::string describe(const Call& call, const Value* output) const {
    const Specification::Entry& entry = specification_->entry_of(call);
    std::string text(call.f.text());
    if (!entry.inputs.empty()) text += ' ' + call.input.to_json();
    if (output && !entry.outputs.empty()) text += " → " + output->to_json();
    return text;
  }

  models::Specialist specialist(const History<>& history) const {
    for (const Operation<>& operation : history) specification_->validate(operation);
    const models::Specialist keyed = actions::keyed_specialist(*specification_, history);
    return actions::doubting(
        *specification_, history,
        keyed ? keyed : actions::collection_specialist(*specification_, history));
  }

 private:
  const actions::Action& action_of(const Call& call) const {
    return *specification_->entry_of(call).action;
  }

  std::shared_ptr<const Specification> specification_;
};

}  // namespace

AnyModel action_model(const std::string& path, const Value& start) {
  return ActionModel(path, start);
}

}  // namespace seriatim
