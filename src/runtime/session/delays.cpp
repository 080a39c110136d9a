// A real thread can be held up for any time before it reads the clock. To choose among all delays
// at each reading would multiply the executions, mostly for nothing. So the search starts with
// none, and each execution that reads the clock is run again along the same steps, with delays. If
// one makes it take a course that no choice so far does, that delay becomes a choice at the
// reading's site, and the search starts again.
//
// The longest delay crosses every deadline, and is tried in every execution. Shorter ones find what
// happens only between two deadlines, and several at once what needs more than one. They cost far
// more, so once a search has grown large they are tried only in executions that break new ground.
#include "runtime/session/delays.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <ranges>

namespace seriatim::runtime {

namespace {

constexpr std::uint64_t failure_course = 0;
constexpr std::uint64_t steps_to_spare = 500'000;
constexpr std::uint64_t steps_a_run = 10;
constexpr int few_readings = 5;
constexpr std::size_t most_delays_at_site = 8;

// Rising, and each just past a length that people choose for a deadline.
const std::vector<std::int64_t>& ladder() {
  static const std::vector<std::int64_t> delays = [] {
    std::vector<std::int64_t> made;
    for (std::int64_t unit = 1'010; 5 * unit < clock_leap; unit *= 10) {
      for (const int tenths : {10, 20, 50}) made.push_back(tenths * unit / 10);
      if (unit < one_second / 1000 || unit > 200 * one_second) continue;
      for (const int tenths : {15, 30, 40, 60, 70, 80, 90}) made.push_back(tenths * unit / 10);
    }
    made.push_back(clock_leap);
    // And one that ends just before a second does, where sums of nanoseconds carry.
    made.push_back(one_second - clock_start % one_second - 10'000);
    std::ranges::sort(made);
    return made;
  }();
  return delays;
}

std::uint64_t mix(auto... words) {
  std::uint64_t hash = 0;
  ((hash = (hash ^ hash >> 29 ^ static_cast<std::uint64_t>(words)) * 0x9e3779b97f4a7c15 + 1), ...);
  return hash;
}

}  // namespace

void DelayFinder::examine() {
  search_.execution().take_footprints(search_.path(), footprints_);
  const Course course = course_so_far();
  readings_.assign(machine_.readings.begin(), machine_.readings.begin() + machine_.shared.readings);

  untried_ = readings_;
  unsigned clocks = 0;
  for (ThreadSet rest = machine_.graph.threads(); rest != 0; rest = without_first(rest))
    clocks += machine_.shared.threads[first_of(rest)].known_time != 0;
  has_one_clock_ = clocks == 1;
  covered_ = {course};

  const bool is_exhaustive = !machine_.options.samples && !machine_.options.preemptions;
  is_thorough_ = note_new_ground() || steps_spent_ < steps_to_spare;
  std::vector<Delay> lessons;
  if (course != failure_course && (is_thorough_ || is_exhaustive)) lessons = find_lessons();
  search_.execution().rewind(machine_.graph.size());
  if (Machine::stop_requested) {
    machine_.fail({.verdict = Verdict::unknown, .kind = "limit", .is_interruption = true});
  } else if (!lessons.empty()) {
    teach(lessons);
  }
}

// Whether the execution has a reading, or a step from one place to the next, that none before had.
bool DelayFinder::note_new_ground() {
  const Graph& graph = machine_.graph;
  const std::size_t known = known_ground_.size();
  for (const Reading& reading : readings_) known_ground_.insert(reading.site);
  for (Position at = 1; at <= graph.size(); ++at) {
    const Event& event = graph[at];
    known_ground_.insert(mix(graph[event.previous].operation.pc, event.operation.pc, event.writes,
                             graph[event.source].operation.pc,
                             event.operation.kind == Kind::choice && event.slot != 0));
  }
  return known_ground_.size() != known;
}

DelayFinder::Course DelayFinder::course_so_far() {
  const Graph& graph = machine_.graph;
  Course course = graph.size();
  for (ThreadSet rest = graph.threads(); rest != 0 && !machine_.failed;
       rest = without_first(rest)) {
    course = mix(course, place_of(machine_.next(first_of(rest))));
  }
  for (Position at = 1; at <= graph.size(); ++at) course = mix(course, graph[at].writes);
  for (std::uint32_t i = 0; i < machine_.shared.outcomes; ++i)
    course += std::hash<std::string>()(machine_.outcomes[i]);
  return machine_.failed ? failure_course : course;
}

DelayFinder::Trial DelayFinder::retrace(std::int64_t delay,
                                        const std::function<bool(const Reading&)>& is_delayed) {
  if (Machine::stop_requested) return {delay, failure_course, failure_course};
  Execution& execution = search_.execution();
  // Checkpoints are all of the execution itself, whose readings they have in the same order. Fine
  // courses can be compared only if they start from the same one.
  const std::size_t first =
      is_thorough_ ? 0 : std::ranges::find_if(readings_, is_delayed) - readings_.begin();
  execution.rewind(machine_.graph.size());
  while (machine_.shared.readings > first) execution.rewind(machine_.graph.size() - 1);
  const Position start = machine_.graph.size();

  machine_.trial_delays = [&](const Reading& reading) {
    return is_delayed(reading) ? std::optional(delay) : std::nullopt;
  };
  const std::uint64_t hidden = execution.retrace(footprints_);
  const Course course = course_so_far();
  machine_.trial_delays = nullptr;
  steps_spent_ += machine_.graph.size() - start + steps_a_run;

  Trial trial{delay, course, mix(course, hidden)};
  for (ThreadSet rest = machine_.graph.threads(); rest != 0; rest = without_first(rest))
    trial.writes += machine_.shared.threads[first_of(rest)].written_from;
  return trial;
}

DelayFinder::Trial DelayFinder::try_delay(const Reading& reading, std::int64_t delay) {
  return retrace(delay, [&](const Reading& other) {
    return other.thread == reading.thread && other.number == reading.number;
  });
}

DelayFinder::Course DelayFinder::try_sites(const std::vector<std::uint64_t>& sites,
                                           std::int64_t delay) {
  // Shared out, or many long delays would run the clock to its end.
  const auto each = std::min<std::int64_t>(delay, clock_span / 4 / readings_.size());
  const auto is_delayed = [&](const Reading& reading) {
    return !reading.follows_timed_wait && std::ranges::count(sites, reading.site) != 0;
  };
  return retrace(each, is_delayed).course;
}

std::vector<std::uint64_t> DelayFinder::sites_without_delays() const {
  std::vector<std::uint64_t> sites;
  for (const Reading& reading : readings_) {
    if (delay_choices(reading.site, machine_.lessons) == 1 &&
        !std::ranges::count(sites, reading.site))
      sites.push_back(reading.site);
  }
  return sites;
}

// Whether no other choice at any one reading takes the course that has just been run. A short delay
// that ends a loop some iterations later is covered by a long one in that iteration, so the
// readings just before the end of the run are tried first.
bool DelayFinder::is_new(Course course) {
  const Position end = machine_.graph.size();
  while (!covered_.contains(course) && !untried_.empty()) {
    const auto nearest = std::ranges::min_element(untried_, {}, [&](const Reading& reading) {
      return static_cast<Position>(end - reading.after);
    });
    const Reading reading = *nearest;
    untried_.erase(nearest);
    const unsigned choices = delay_choices(reading.site, machine_.lessons);
    const auto cover = [&](const Trial& trial) {
      covered_.insert({trial.course, trial.fine_course});
    };
    for (unsigned choice = 0; choices > 1 && choice < choices; ++choice)
      cover(try_delay(reading, chosen_delay(reading.site, choice, machine_.lessons)));
    if (reading.covered_delay == 0) continue;
    // That execution is only nearly the same, so a failure is not left to it.
    const Trial late = try_delay(reading, reading.covered_delay);
    if (late.course != failure_course) cover(late);
  }
  return !covered_.contains(course);
}

// Whether it is far from both ends of a long loop.
bool DelayFinder::is_amid_many(const Reading& reading) const {
  int counts[2] = {};
  for (const Reading& other : readings_) {
    counts[other.number > reading.number] +=
        other.thread == reading.thread && other.site == reading.site;
  }
  return counts[0] > few_readings && counts[1] > few_readings;
}

// Where one behaviour gives way to another, a third may lie between them. A loop has one for each
// iteration, so the halving is bounded.
std::optional<std::int64_t> DelayFinder::new_delay_between(const Reading& reading, Trial shorter,
                                                           Trial longer) {
  constexpr int most_trials = 64;
  std::deque<std::pair<Trial, Trial>> gaps = {{shorter, longer}};
  for (int trials = 0; !gaps.empty() && trials < most_trials; gaps.pop_front()) {
    const auto [low, high] = gaps.front();
    if ((low.course == high.course && low.writes == high.writes) || high.delay - low.delay < 2)
      continue;
    ++trials;
    const Trial middle = try_delay(reading, std::midpoint(low.delay, high.delay));
    if (is_new(middle.course)) return middle.delay;
    gaps.insert(gaps.end(), {{low, middle}, {middle, high}});
  }
  return std::nullopt;
}

std::optional<std::int64_t> DelayFinder::new_delay_at(const Reading& reading) {
  // The longest serves wherever the deadline is, but the shortest explains a failure best.
  const Course late = try_delay(reading, clock_leap).course;
  const bool is_late_new = is_new(late);
  if (is_late_new && late != failure_course) return clock_leap;
  if (!is_late_new && (!is_thorough_ || is_amid_many(reading))) return std::nullopt;
  const Trial prompt = try_delay(reading, 0);
  std::vector<Trial> stages = {prompt};
  Trial shorter = prompt;
  const bool is_in_long_loop =
      std::ranges::count(readings_, reading.site, &Reading::site) > 4 * few_readings;
  for (const std::int64_t delay : ladder()) {
    const Trial trial = try_delay(reading, delay);
    if (is_new(trial.course)) return delay;
    const auto between =
        is_in_long_loop ? std::nullopt : new_delay_between(reading, shorter, trial);
    if (between) return between;
    if (trial.course == prompt.course && delay < clock_leap / 2 &&
        !std::ranges::count(stages, trial.fine_course, &Trial::fine_course))
      stages.push_back(trial);
    shorter = trial;
  }
  // A delay may only move a loop to another stage, which shows when a later one comes on top. Many
  // such states are no stages, but a copy of the time.
  constexpr std::size_t most_stages = 4;
  if (stages.size() > most_stages) return std::nullopt;
  for (const Trial& stage : stages | std::views::drop(1)) {
    // Nor is what comes back each second, such as the carry in working out a deadline.
    const std::int64_t seconds = (stage.delay / one_second + 1) * one_second;
    const bool recurs = try_delay(reading, seconds).fine_course == prompt.fine_course &&
                        try_delay(reading, seconds + stage.delay).fine_course == stage.fine_course;
    if (!recurs && is_new(stage.fine_course)) return stage.delay;
  }
  return std::nullopt;
}

std::vector<Delay> DelayFinder::find_lessons() {
  // The reading that a deadline is compared with comes after those that only push it over.
  for (const Reading& reading : std::views::reverse(readings_)) {
    const bool may_be_late =
        reading.follows_timed_wait ||
        std::ranges::count(machine_.lessons.delays, Delay{reading.site, clock_leap});
    if (may_be_late && (!is_thorough_ || is_amid_many(reading))) continue;
    if (!is_thorough_ && reading.is_origin && has_one_clock_) continue;
    if (const auto delay = new_delay_at(reading)) return {{reading.site, *delay}};
  }
  if (!is_thorough_) return {};
  // It may take several late readings to make a difference.
  std::vector<std::uint64_t> sites = sites_without_delays();
  for (const std::int64_t delay : std::views::reverse(ladder())) {
    if (!is_new(try_sites(sites, delay))) continue;
    for (const std::uint64_t site : std::vector(sites)) {
      std::erase(sites, site);
      if (!is_new(try_sites(sites, delay))) sites.push_back(site);
    }
    std::vector<Delay> lessons;
    for (const std::uint64_t site : sites) lessons.push_back({site, delay});
    return lessons;
  }
  return {};
}

void DelayFinder::teach(const std::vector<Delay>& lessons) {
  const Delay& first = lessons.front();
  if (delay_choices(first.site, machine_.lessons) > most_delays_at_site) {
    return machine_.doubt("limit",
                          "what the program does depends on the time that it reads here, in more "
                          "ways than were tried",
                          {std::ranges::find(readings_, first.site, &Reading::site)->pc});
  }
  machine_.new_lessons = machine_.lessons;
  std::ranges::copy(lessons, std::back_inserter(machine_.new_lessons.delays));
  machine_.fail({});
}

}  // namespace seriatim::runtime
