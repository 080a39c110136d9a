// To a proof, a map's entry that was never set has any value. A run gives it just one, so an order
// that is found is legal, but one that is missed may be too. A violation therefore counts only if a
// lenient model has it as well, in which a step that reads such a value may do anything.
#include "actions/doubt.hpp"

#include "check/decider.hpp"

namespace seriatim::actions {
namespace {

using checking::Index;

class LenientModel : public models::OfCalls {
 public:
  using State = Value;  // Null once nothing is known of it.

  explicit LenientModel(const Specification& specification) : specification_(specification) {}

  const State& initial() const { return specification_.initial(); }
  bool read_only(const Call& call, const Value*) const {
    return specification_.entry_of(call).action->is_read_only();
  }
  std::vector<State> successors(const State& state, const Call& call, const Value* output) const {
    if (state.is_null()) return {state};
    bool read_unspecified = false;
    std::vector<State> states = specification_.successors(state, call, output, read_unspecified);
    if (!read_unspecified) return states;
    return {read_only(call, output) ? state : State()};
  }

 private:
  const Specification& specification_;
};

class Doubting final : public detail::Specialist {
 public:
  Doubting(const Specification& specification, const History<>& history, models::Specialist inner)
      : specification_(specification),
        history_(history),
        inner_(inner ? std::move(inner) : std::make_shared<detail::Specialist>()) {}

  void refine(std::vector<Index>& partition_of) const override { inner_->refine(partition_of); }
  std::unique_ptr<checking::Object> open(std::span<const Index> ids) const override {
    return inner_->open(ids);
  }
  std::unique_ptr<checking::Object> look_alike(std::span<const Index> ids) const override {
    return inner_->look_alike(ids);
  }

  std::string doubt(std::span<const Index> ids, const checking::Task& task,
                    checking::Meter& meter) const override {
    if (!specification_.has_read_unspecified() || inner_->open(ids)) return {};
    const LenientModel model(specification_);
    const detail::Adapter subject(model, history_);
    const std::unique_ptr<checking::Object> object = checking::generic_object(subject, ids);
    checking::Decider decider(*object, task, meter);
    while (!decider.advance()) continue;
    if (decider.conclude().verdict == Verdict::violated) return {};
    return "the history may be legal, but only if the model reads a value that is unspecified: a "
           "map's entry that was never set, or one from outside a vector, from another "
           "constructor's field, or from dividing by zero; give each map a starting value, as in "
           "`:= MapConst(0)`";
  }

 private:
  const Specification& specification_;
  const History<>& history_;
  models::Specialist inner_;
};

}  // namespace

models::Specialist doubting(const Specification& specification, const History<>& history,
                            models::Specialist inner) {
  return std::make_shared<Doubting>(specification, history, std::move(inner));
}

}  // namespace seriatim::actions
