#include "runtime/explain/trace.hpp"

#include <algorithm>

#include "explore/interleaving.hpp"
#include "runtime/text.hpp"

namespace seriatim::runtime {

namespace {

constexpr std::size_t most_rows = 200;
constexpr std::size_t most_stale_notes = 4;

std::string name_of(Order order) {
  constexpr const char* names[] = {"relaxed", "consume", "acquire",
                                   "release", "acq_rel", "seq_cst"};
  return names[static_cast<int>(order)];
}

// "x.store(1, relaxed)". As in the source, seq_cst goes without saying.
std::string call_text(const std::string& object, const char* method, std::string arguments,
                      Order order) {
  if (order != Order::seq_cst) arguments += (arguments.empty() ? "" : ", ") + name_of(order);
  return concat(object, ".", method, "(", arguments, ")");
}

std::string atomic_text(const Event& event, const Name& object, Names& names) {
  const Operation& operation = event.operation;
  const auto shown = [&](Value value) {
    return names.value_text(value, operation.size, object.type);
  };
  const std::string found = shown(event.found);
  const std::string& name = object.text;
  if (operation.role == Role::racy) {
    return event.reads ? concat("reads ", name, " → ", found)
                       : concat(name, " = ", shown(operation.operand));
  }
  if (operation.kind == Kind::load) return call_text(name, "load", "", event.order) + " → " + found;
  if (operation.kind == Kind::store)
    return call_text(name, "store", shown(operation.operand), event.order);
  if (operation.kind == Kind::compare_exchange) {
    const std::string call = call_text(
        name, "cas", shown(operation.expected) + ", " + shown(operation.operand), event.order);
    return call + (event.writes         ? " succeeds"
                   : event.variant != 0 ? " fails spuriously"
                                        : " fails: it is " + found);
  }
  constexpr const char* methods[] = {"exchange", "fetch_add", "fetch_sub", "fetch_and",
                                     "fetch_or", "fetch_xor", "fetch_nand"};
  const bool exchanges = operation.arithmetic == Arithmetic::exchange;
  const std::string operand = exchanges ? shown(operation.operand)
                                        : names.value_text(operation.operand, operation.size, {});
  return call_text(name, methods[static_cast<int>(operation.arithmetic)], operand, event.order) +
         " → " + found;
}

std::string notify_text(const Event& event, const std::string& name) {
  const Operation& operation = event.operation;
  std::string woken;
  for (ThreadSet rest = event.writes ? event.found ^ operation.written(event.found, event.variant)
                                     : 0;
       rest != 0; rest = without_first(rest)) {
    woken += (woken.empty() ? "" : ", ") + thread_name(first_of(rest));
  }
  return concat("notifies ", name, ", waking ", woken.empty() ? "nobody" : woken);
}

std::string delay_text(std::int64_t length) {
  constexpr std::pair<std::int64_t, const char*> units[] = {{86'400 * one_second, "days"},
                                                            {one_second, "s"},
                                                            {1'000'000, "ms"},
                                                            {1'000, "µs"},
                                                            {1, "ns"}};
  for (const auto& [unit, name] : units) {
    if (length < unit) continue;
    char number[32];
    std::snprintf(number, sizeof number, "%g",
                  static_cast<double>(length) / static_cast<double>(unit));
    return concat("is held up for ", number, " ", name, ", then reads the clock");
  }
  return "";
}

// Empty for a step that would mean nothing to the user.
std::string event_text(const Event& event, Position position, Recorder& recorder) {
  const Operation& operation = event.operation;
  if (operation.kind == Kind::spawn) return "starts " + thread_name(event.slot);
  if (operation.kind == Kind::join) return "joins " + thread_name(operation.operand);
  const auto name = [&] { return recorder.name_of(position).text; };
  switch (operation.role) {
    case Role::atomic:
      if (event.is_fence()) return "fence(" + name_of(event.order) + ")";
      [[fallthrough]];
    case Role::racy:
      return atomic_text(event, recorder.name_of(position), recorder.names());
    case Role::lock:
      return (event.writes ? "locks " : "fails to lock ") + name();
    case Role::lock_shared:
      return (event.writes ? "locks " : "fails to lock ") + name() + " for reading";
    case Role::unlock:
    case Role::unlock_shared:
      return "unlocks " + name();
    case Role::once:
      return event.writes ? "begins a one-time initialisation" : "";
    case Role::once_done:
      return "ends a one-time initialisation";
    case Role::semaphore_wait:
      return (event.writes ? "takes from " : "finds nothing in ") + name();
    case Role::semaphore_post:
      return "posts to " + name();
    case Role::barrier_arrive:
      return "arrives at a barrier or latch";
    case Role::barrier_leave:
      return "passes the barrier or latch";
    case Role::wait:
      return "waits on " + name();
    case Role::wake:
    case Role::timed_wake:
      return "wakes";
    case Role::notify:
      return notify_text(event, name());
    case Role::spurious_choice:
      return event.slot != 0 ? concat("waits on ", name(), ", to wake spuriously") : "";
    case Role::timeout_choice:
      return event.slot != 0 ? concat("waits on ", name(), " past its deadline") : "";
    case Role::delay_choice:
      return delay_text(chosen_delay(operation.address, event.slot, machine->lessons));
    case Role::user_choice:
      return concat("choose(", static_cast<unsigned>(operation.operand), ") → ", event.slot);
    case Role::mark:
      return recorder.event(position).label;
    case Role::internal:
      break;
  }
  return "";
}

std::string line_of(Recorder& recorder, Position position) {
  return brief(place_of(recorder.event(position).stack));
}

std::string stale_note(const Graph& graph, Recorder& recorder, Position read, Position missed) {
  const Event& event = graph[read];
  const Name name = recorder.name_of(read);
  const auto shown = [&](Value value) {
    return recorder.names().value_text(value, event.operation.size, name.type);
  };
  const auto writer = [&](Position write) {
    return concat("that ", thread_name(graph[write].thread), " wrote at ",
                  line_of(recorder, write));
  };
  std::string advice = missing_order(graph, recorder, missed, read);
  advice = advice.empty() ? "to forbid that, make these accesses and those beside them seq_cst, or "
                            "put a seq_cst fence between them in each thread"
                          : "to forbid that, use " + advice;
  return concat(thread_name(event.thread), "'s read of `", name.text, "` at ",
                line_of(recorder, read), " is stale: it saw ",
                event.source != 0 ? "the " : "its initial ", shown(event.found),
                event.source != 0 ? " " + writer(event.source) : "", ", not the ",
                shown(graph.location(event.location).writes[graph[missed].index].value), " ",
                writer(missed), ";\n      ", advice);
}

// Long runs of steps that main takes while it is alone are left out, but for their ends. The first
// of those steps gets the length of its run, and the others get one.
std::vector<std::size_t> folded_steps(const Graph& graph, const std::vector<Position>& events) {
  constexpr std::size_t longest_shown = 12;
  constexpr std::size_t kept_at_each_end = 2;
  std::vector<std::size_t> folded(events.size());
  ThreadSet others = 0;
  std::size_t begin = 0;
  for (std::size_t i = 0; i <= events.size(); ++i) {
    const Event* event = i < events.size() ? &graph[events[i]] : nullptr;
    if (event != nullptr && others == 0 && (event->accesses_memory() || event->is_fence()))
      continue;
    if (i - begin > longest_shown) {
      std::fill(&folded[begin + kept_at_each_end], &folded[i - kept_at_each_end], 1);
      folded[begin + kept_at_each_end] = i - begin - 2 * kept_at_each_end;
    }
    begin = i + 1;
    if (event != nullptr && event->operation.kind == Kind::spawn) others |= only(event->slot);
    if (event != nullptr && event->operation.kind == Kind::join)
      others &= ~only(event->operation.operand);
  }
  return folded;
}

}  // namespace

Place place_of(const Stack& stack, std::string label) {
  const std::vector<Frame> frames = Symbols::get().own_frames_of(stack);
  return frames.empty() ? Place{} : Place{frames[0].file, frames[0].line, std::move(label)};
}

std::string brief(const Place& place) {
  return place.file.empty() ? "an unknown line"
                            : concat(place.file.substr(place.file.rfind('/') + 1), ":", place.line);
}

std::string missing_order(const Graph& graph, Recorder& recorder, Position earlier,
                          Position later) {
  std::string advice;
  const auto add = [&](Position position, const char* order) {
    const char* what = graph[position].reads ? graph[position].writes ? "update" : "load" : "store";
    advice += concat(advice.empty() ? "" : " and ", order, " on the ", what, " at ",
                     line_of(recorder, position));
  };
  // Walks back along the reads through which `earlier` first became a cause.
  while (later != 0 && graph.includes(graph.views(later).causes, earlier) &&
         !graph.includes(graph.views(later).happens_before, earlier)) {
    const Event& event = graph[later];
    const Position before = graph.basis(event.thread, event.previous);
    if (graph.includes(graph.views(before).causes, earlier)) {
      later = before;
    } else if (!event.reads) {
      later = event.operation.kind == Kind::join ? graph.last(event.operation.operand) : 0;
    } else {
      const Event& source = graph[event.source];
      if (!releases(source.order) && source.release_fence < earlier) add(event.source, "release");
      if (!acquires(event.order)) add(later, "acquire");
      later = event.source;
    }
  }
  return advice.empty() ? "" : advice;
}

void add_trace(Problem& problem, const Graph& graph, Recorder& recorder,
               std::span<const Position> order, const std::vector<ExtraRow>& extras,
               const std::vector<TraceRow>& endings) {
  std::vector<TraceRow>& rows = problem.trace;
  const auto add_extras = [&](ThreadId thread, Position after) {
    for (const ExtraRow& extra : extras) {
      if (extra.row.thread == thread && extra.after == after) rows.push_back(extra.row);
    }
  };
  const std::vector<Position> events =
      interleaving_of(graph, order, endings.empty() ? 0 : endings.front().thread);
  std::vector<Position> newest(graph.location_count());
  std::vector<std::string> stale_notes;
  add_extras(0, 0);
  const std::vector<std::size_t> folded = folded_steps(graph, events);
  for (std::size_t i = 0; i < events.size(); ++i) {
    const Position position = events[i];
    const Event& event = graph[position];
    const bool is_atomic =
        event.operation.role == Role::atomic || event.operation.role == Role::racy;
    const bool is_stale =
        event.reads && is_atomic && graph[newest[event.location]].index > graph.index_of(event);
    if (event.writes && event.index > graph[newest[event.location]].index)
      newest[event.location] = position;
    if (event.previous == 0 && event.thread != 0) add_extras(event.thread, 0);

    if (folded[i] > 1) rows.push_back({event.thread, concat("… ", folded[i], " steps")});
    const std::string text = folded[i] == 0 && events.size() - i <= 20 * most_rows
                                 ? event_text(event, position, recorder)
                                 : "";
    if (!text.empty())
      rows.push_back({event.thread, is_stale ? text + " (stale)" : text,
                      place_of(recorder.event(position).stack)});
    if (!text.empty() && is_stale)
      stale_notes.push_back(stale_note(graph, recorder, position, newest[event.location]));

    add_extras(event.thread, position);
    if (event.operation.kind == Kind::spawn && graph.first(event.slot) == 0)
      add_extras(event.slot, 0);
  }
  rows.insert(rows.end(), endings.begin(), endings.end());

  const std::size_t kept = problem.verdict == Verdict::violated ? most_rows : most_rows / 16;
  if (rows.size() > kept) {
    rows.erase(rows.begin(), rows.end() - static_cast<long>(kept));
    rows.front() = {rows.front().thread, "… earlier steps are left out"};
  }
  const std::size_t first_note =
      stale_notes.size() - std::min(stale_notes.size(), most_stale_notes);
  if (problem.verdict != Verdict::violated) return;
  problem.notes.insert(problem.notes.end(), stale_notes.begin() + static_cast<long>(first_note),
                       stale_notes.end());
}

}  // namespace seriatim::runtime
