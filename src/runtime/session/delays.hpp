#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "explore/search.hpp"
#include "runtime/machine/machine.hpp"

namespace seriatim::runtime {

// Learns where it matters that a thread is held up before it reads the clock, and for how long.
class DelayFinder {
 public:
  DelayFinder(Machine& machine, Search& search) : machine_(machine), search_(search) {}

  // Looks into the execution that has just ended, and leaves the machine at an earlier checkpoint.
  // It fails the machine with a lesson, or doubts the verdict, if some delay is not covered.
  void examine();

 private:
  // A hash of how a run went. Times are not in it, but all that they decide is.
  using Course = std::uint64_t;
  struct Trial {
    std::int64_t delay;
    Course course;
    Course fine_course;        // With what the steps do not show.
    std::uint32_t writes = 0;  // A hash of the instructions that wrote plainly.
  };

  bool note_new_ground();
  Course course_so_far();
  Trial retrace(std::int64_t delay, const std::function<bool(const Reading&)>& is_delayed);
  Trial try_delay(const Reading& reading, std::int64_t delay);
  Course try_sites(const std::vector<std::uint64_t>& sites, std::int64_t delay);
  std::vector<std::uint64_t> sites_without_delays() const;
  bool is_new(Course course);
  bool is_amid_many(const Reading& reading) const;
  std::optional<std::int64_t> new_delay_between(const Reading& reading, Trial shorter,
                                                Trial longer);
  std::optional<std::int64_t> new_delay_at(const Reading& reading);
  std::vector<Delay> find_lessons();
  void teach(const std::vector<Delay>& lessons);

  Machine& machine_;
  Search& search_;
  std::unordered_set<std::uint64_t> known_ground_;
  std::uint64_t steps_spent_ = 0;

  // Of the execution in hand.
  bool is_thorough_ = false;
  std::vector<Footprint> footprints_;
  std::vector<Reading> readings_;
  bool has_one_clock_ = false;  // Then a delay before the first reading only shifts all times.
  std::unordered_set<Course> covered_;  // Those that the search takes as it is.
  std::vector<Reading> untried_;        // Whose other choices are not yet among those.
};

}  // namespace seriatim::runtime
