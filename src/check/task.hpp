#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "history/room.hpp"
#include "seriatim/detail/subject.hpp"
#include "seriatim/verdict.hpp"

namespace seriatim::checking {

using detail::Index;
using detail::Subject;
using history::filled;
using history::make_room;

inline constexpr Index none = ~Index{0};

// `condition ? yes : no` with no branch, for a condition that the processor would mispredict.
inline Index choose(bool condition, Index yes, Index no) {
  return no ^ ((yes ^ no) & -static_cast<Index>(condition));
}

// One partition's operations, numbered in the order of their calls. Time is counted in calls too:
// operation i occupies the points i to last[i], so a precedes b exactly when last[a] < b.
struct Task {
  std::vector<Index> last;  // `none` for an operation that never returned.
  // One that is not required may be left out. If it is not, its interval and output still bind.
  // So requiring less keeps every linearization, which is what makes shrinking sound.
  std::vector<std::uint8_t> required;

  Index size() const { return static_cast<Index>(last.size()); }

  // Requires only `kept`, and forgets what was called after all of those had returned.
  Task requiring(std::span<const Index> kept) const;
};

// Sorts `ids` (places in the history) by call, and makes their task.
Task make_task(const Subject& subject, std::span<Index> ids);

// The indexes of `keys`, by rising key, without those whose key is `none`. Keys are below `bound`.
std::vector<Index> sorted_by_key(std::span<const Index> keys, Index bound);

// The operations that returned, earliest first.
inline std::vector<Index> by_return(const Task& task) {
  return sorted_by_key(task.last, task.size());
}

struct Decision {
  Verdict verdict = Verdict::unknown;
  std::vector<Index> order = {};  // A linearization, or the longest partial one found.
  // If violated: operations that are enough to require. When it is empty, all are.
  std::vector<Index> core = {};
  Index stuck = none;  // If violated: the return that the search could not get past.
};

// A way to decide a task that can be paused and resumed.
class Solver {
 public:
  virtual ~Solver() = default;
  // Works for about `steps`.
  virtual Decision run(std::uint64_t steps) = 0;
};

inline Decision violated_by(std::vector<Index> core) {
  return {.verdict = Verdict::violated, .core = std::move(core)};
}

}  // namespace seriatim::checking
