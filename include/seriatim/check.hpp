#pragma once

#include <vector>

#include "seriatim/check_result.hpp"
#include "seriatim/detail/adapter.hpp"
#include "seriatim/history.hpp"
#include "seriatim/timeline.hpp"

// Linearizability of recorded histories.
//
// A model is a type that says what the object does when its operations run one at a time. It names
// its `State` (copyable, with ==), `Input` and `Output`, and has one of these. In the last two,
// `output` is null for an operation that never returned, and any result must then be accepted.
//
//   Output apply(State&, const Input&)                   performs an operation
//   bool step(State&, const Input&, const Output*)       the same, and says if the output is legal
//   std::vector<State> successors(const State&, const Input&, const Output*)
//                                                        every state that may follow
//
// The rest are optional:
//
//   State initial()                                      State{} otherwise
//   Key key(const Input&)                                different keys are independent objects
//   std::size_t hash(const State&)                       standard types need none
//   std::string describe(const Input&, const Output*)
//   std::string describe(const State&)
//   bool read_only(const Input&, const Output*)          it changes no state in which it is legal
//   bool overwrites(const Input&, const Output*)         always legal, with the same state after it
//   bool interchangeable(const Input&, const Input&)     with equal outputs, they act alike
//
// The last three are promises that make the search faster. A false promise can turn `holds` into
// `violated`, never the reverse. All are const or static, and may be called from several threads.
namespace seriatim {

template <class M>
concept Model = requires {
  typename M::State;
  typename M::Input;
  typename M::Output;
};

template <class M>
using HistoryOf = History<typename M::Input, typename M::Output>;

template <class M>
using EntriesOf = Entries<typename M::Input, typename M::Output>;

// Is there an order of the operations that the model accepts, in which each follows all that
// returned before it was called? Threads start only for large or hard histories with several keys.
// Throws HistoryError for a malformed history, and whatever the model throws.
template <Model M>
CheckResult check(const M& model, const HistoryOf<M>& history, const CheckOptions& options = {}) {
  return detail::check(detail::Adapter<M>(model, history), options);
}

// The partitions' orders, merged into one.
template <Model M>
std::vector<OperationIndex> linearization(const M& model, const HistoryOf<M>& history,
                                          const CheckResult& result) {
  return detail::linearization(detail::Adapter<M>(model, history), result);
}

// What the page shows of a checked history. Pass it to write_html.
template <Model M>
Timeline timeline_of(const M& model, const HistoryOf<M>& history, const CheckResult& result) {
  return detail::timeline_of(detail::Adapter<M>(model, history), result);
}

}  // namespace seriatim
