#include "objects/unreduced.hpp"

#include <algorithm>
#include <numeric>

namespace seriatim::testing {
namespace {

struct Call {
  const ToyOperation* code;
  unsigned phase;  // Before, during or after the threads.
  unsigned thread;
  std::size_t done = 0;
  int result = 0;
  int start = 0;
  int end = 0;

  bool finished() const { return done == code->size(); }
};

bool fits(const std::vector<Call>& calls, const std::vector<std::size_t>& order) {
  std::array<int, 2> cells = {};
  int latest_start = 0;
  for (const std::size_t index : order) {
    latest_start = std::max(latest_start, calls[index].start);
    int result = 0;
    for (const Instruction& instruction : *calls[index].code) instruction.perform(cells, result);
    if (calls[index].end < latest_start || result != calls[index].result) return false;
  }
  return true;
}

bool is_linearizable(const std::vector<Call>& calls) {
  std::vector<std::size_t> order(calls.size());
  std::iota(order.begin(), order.end(), 0);
  do {
    if (fits(calls, order)) return true;
  } while (std::ranges::next_permutation(order).found);
  return false;
}

bool may_run(const std::vector<Call>& calls, std::size_t index) {
  const Call& call = calls[index];
  for (std::size_t earlier = 0; earlier < index; ++earlier) {
    const Call& other = calls[earlier];
    if (!other.finished() && (other.phase < call.phase || other.thread == call.thread))
      return false;
  }
  return !call.finished();
}

bool some_interleaving_fails(const std::vector<Call>& calls, std::array<int, 2> cells, int time) {
  if (std::ranges::all_of(calls, &Call::finished)) return !is_linearizable(calls);
  for (std::size_t index = 0; index < calls.size(); ++index) {
    if (!may_run(calls, index)) continue;
    std::vector<Call> next = calls;
    std::array<int, 2> next_cells = cells;
    Call& call = next[index];
    if (call.done == 0) call.start = time;
    call.end = time;
    (*call.code)[call.done++].perform(next_cells, call.result);
    if (some_interleaving_fails(next, next_cells, time + 1)) return true;
  }
  return false;
}

// Places are the set-up, each thread, and afterwards.
bool some_scenario_fails(const Toy& toy, std::vector<Call> calls, unsigned left,
                         unsigned first_place, unsigned threads) {
  if (left == 0) return some_interleaving_fails(calls, {}, 1);
  calls.emplace_back();
  for (unsigned place = first_place; place <= threads + 1; ++place) {
    for (const ToyOperation& code : toy) {
      calls.back() = {&code, place == 0 ? 0U : place <= threads ? 1U : 2U, place};
      if (some_scenario_fails(toy, calls, left - 1, place, threads)) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<unsigned> smallest_violation(const Toy& toy, unsigned most, unsigned threads) {
  for (unsigned size = 1; size <= most; ++size) {
    if (some_scenario_fails(toy, {}, size, 0, threads)) return size;
  }
  return std::nullopt;
}

}  // namespace seriatim::testing
