#include "runtime/explain/diagnosis.hpp"

#include <algorithm>

#include "runtime/explain/trace.hpp"
#include "runtime/text.hpp"

namespace seriatim::runtime {

namespace {

std::string with_thread(std::string message, ThreadId thread) {
  constexpr std::string_view blank = "{thread}";
  const std::size_t at = message.rfind(blank);
  return at == message.npos ? message : message.replace(at, blank.size(), thread_name(thread));
}

// The user's innermost line, then a few of its callers.
void add_places(Problem& problem, const Stack& stack, const std::string& label,
                std::size_t callers) {
  const std::vector<Frame> frames = Symbols::get().own_frames_of(stack);
  for (std::size_t i = 0; i < frames.size() && i <= callers; ++i) {
    if (i > 0 && frames[i].line == frames[i - 1].line) continue;
    problem.places.push_back({frames[i].file, frames[i].line, i == 0 ? label : "called from here"});
  }
}

const char* verb_of(const Party& party) {
  constexpr const char* verbs[] = {"reads", "writes", "frees"};
  return verbs[static_cast<int>(party.kind)];
}

class Doctor {
 public:
  Doctor(Machine& machine, Recorder& recorder)
      : machine_(machine), graph_(machine.graph), recorder_(recorder) {}

  Diagnosis diagnose(Ending ending) {
    const Failure failure = machine_.failure;
    problem_ = summarise(ending, failure);
    if (ending == Ending::deadlock || ending == Ending::livelock) {
      explain_stuck_threads();
    } else if (ending == Ending::cut) {
      explain_cut();
    } else if (failure.kind == "leak") {
      explain_leak(failure);
    } else if (failure.bytes.size() != 0) {
      explain_conflict(failure);
    } else {
      explain_failure(failure);
    }
    if (problem_.verdict != Verdict::error && graph_.size() != 0) {
      add_trace(problem_, graph_, recorder_, failure.order, extras_, endings_);
    }
    problem_.output = machine_.output.text();
    return {problem_,
            static_cast<ThreadId>(endings_.empty() ? failure.thread : endings_.front().thread)};
  }

 private:
  void end_with(ThreadId thread, const std::string& text, const Stack& stack) {
    endings_.push_back({thread, text, place_of(stack), true});
  }

  void explain_failure(const Failure& failure) {
    const Stack& stack =
        failure.stack.empty() ? recorder_.event(graph_.size()).stack : failure.stack;
    add_places(problem_, stack, "", 2);
    const std::string text = failure.kind == "assertion" ? "assertion fails" : failure.kind;
    if (failure.thread != observer) end_with(failure.thread, text, stack);
  }

  void explain_leak(const Failure& failure) {
    const Stack stack = recorder_.allocation_of(failure.bytes.begin);
    add_places(problem_, stack.empty() ? failure.stack : stack, "allocated here", 2);
  }

  // A race, a use after free or a double free.
  void explain_conflict(const Failure& failure) {
    const Party& access = failure.access;
    Party earlier = failure.earlier;
    const Recorder::Access* noted = recorder_.access_of(earlier, true);
    if (noted != nullptr) earlier.thread = noted->thread;
    const bool frees = access.kind == PlainAccess::Kind::free;
    Range bytes = failure.bytes;
    if (frees && noted != nullptr) bytes = bytes_of(noted->access);
    if (frees && earlier.event != 0) bytes = bytes_of(graph_[earlier.event].operation);
    recorder_.names().study(bytes.begin);
    const bool is_of_stack =
        failure.kind == "use-after-free" && (access.pc == 0 || earlier.pc == 0);
    const bool has_returned = is_of_stack && (machine_.live & only(owner_of(bytes.begin)));
    // Other frames lie where that function's did.
    const std::string name = has_returned         ? "the variable"
                             : earlier.event != 0 ? recorder_.name_of(earlier.event).text
                                                  : recorder_.names().of(bytes).text;

    const auto deed = [&](const Party& party) {
      return concat(verb_of(party), party.is_atomic ? " atomically" : "");
    };
    const std::string who = thread_name(access.thread);
    const std::string other = thread_name(earlier.thread);
    if (failure.kind == "data-race") {
      problem_.message = concat("data race on `", name, "`: ", who, " ", deed(access), " and ",
                                other, " ", deed(earlier), ", with nothing to order them");
    } else if (failure.kind == "double-free") {
      problem_.message = concat(who, " frees `", name, "` a second time");
    } else if (has_returned) {
      problem_.message = concat(frees ? other : who, " uses a local variable of ",
                                frees ? who : other, ", whose function may have returned");
    } else if (is_of_stack) {
      problem_.message = concat(frees ? other : who, " uses `", name, "`, on the stack of ",
                                frees ? who : other, ", which may have ended");
    } else if (frees) {
      problem_.message = concat(who, " frees `", name, "` while ", other, " may still be using it");
    } else {
      problem_.message = concat(who, " ", verb_of(access), " `", name, "` after it was freed");
    }

    const bool is_whole = access.event == 0 && failure.stack.size() > 1;
    const Stack stack = is_whole ? failure.stack : recorder_.stack_of(access, false);
    const Stack earlier_stack = recorder_.stack_of(earlier, true);
    add_places(problem_, stack, who + " " + deed(access), 1);
    add_places(problem_, earlier_stack,
               noted != nullptr || earlier.event != 0 ? other + " " + deed(earlier) : "before", 1);
    if (noted != nullptr) {
      extras_.push_back(
          {{noted->thread, concat(verb_of(earlier), " ", name), place_of(earlier_stack), true},
           noted->after});
    }
    end_with(access.thread,
             access.pc != 0 ? concat(verb_of(access), " ", name)
             : has_returned ? "returns"
                            : "ends",
             stack);
    if (failure.kind != "data-race" && !frees) return;
    advise(earlier.event != 0 ? earlier.event
           : noted != nullptr ? event_after(noted->thread, noted->after)
                              : 0,
           access.thread);
  }

  Position event_after(ThreadId thread, Position position) const {
    Position next = graph_.last(thread);
    while (next > position && graph_[next].previous != position) next = graph_[next].previous;
    return next > position ? next : 0;
  }

  void advise(Position earlier, ThreadId thread) {
    const std::string advice =
        earlier != 0 ? missing_order(graph_, recorder_, earlier, graph_.basis(thread)) : "";
    if (!advice.empty()) problem_.notes.push_back("to order them, use " + advice);
  }

  std::string waiting_text(ThreadId thread) {
    const Operation& operation = machine_.next(thread);
    if (operation.kind == Kind::join)
      return "waits for " + thread_name(operation.operand) + " to end";
    if (operation.kind == Kind::await) return "waits at a barrier or latch";
    if (operation.role == Role::once) return "waits for a one-time initialisation";
    if (operation.role == Role::wake || operation.role == Role::timed_wake) {
      Position at = graph_.last(thread);
      while (at != 0 && graph_[at].operation.role != Role::wait) at = graph_[at].previous;
      return concat("waits for a notification on `", recorder_.name_of(at).text, "`");
    }
    std::string text = concat("waits for `", recorder_.name_of(operation).text, "`");
    const Position holder = graph_.location(machine_.locate(thread)).writes.back().event;
    if (graph_[holder].operation.role == Role::lock)
      text += " (held by " + thread_name(graph_[holder].thread) + ")";
    return text;
  }

  // The read that tells most about a loop: the last of an atomic, or else of anything.
  Position read_in_loop(ThreadId thread) const {
    const Position last = graph_.last(thread);
    for (Position at = last; at != 0 && at >= graph_[last].spin_start; at = graph_[at].previous) {
      if (graph_[at].reads && graph_[at].operation.role == Role::atomic) return at;
    }
    return last;
  }

  void explain_stuck_threads() {
    std::vector<ThreadId> threads;
    for (ThreadSet rest = machine_.live; rest != 0; rest = without_first(rest))
      threads.push_back(first_of(rest));
    // A thread that only waits to join the others is not the cause.
    const auto joins = [&](ThreadId thread) { return machine_.next(thread).kind == Kind::join; };
    if (!std::ranges::all_of(threads, joins)) std::erase_if(threads, joins);

    problem_.message = problem_.kind + ": ";
    for (const ThreadId thread : threads) {
      const bool spins = graph_[graph_.last(thread)].spin_start != 0;
      const Position read = read_in_loop(thread);
      std::string text = spins ? concat("loops for ever on `", recorder_.name_of(read).text, "`")
                               : waiting_text(thread);
      const Stack stack =
          spins ? recorder_.event(read).stack : stack_of_suspended(thread_of(thread));
      problem_.message += concat(thread == threads.front()  ? ""
                                 : thread == threads.back() ? ", and "
                                                            : ", ",
                                 thread_name(thread), " ", text);
      std::erase(text, '`');
      add_places(problem_, stack, thread_name(thread) + " " + text, 0);
      end_with(thread, text, stack);
    }
  }

  void explain_cut() {
    ThreadId culprit = graph_[graph_.size()].thread;
    std::string reason = concat("the execution reached ", most_events, " steps");
    const unsigned limit = machine_.options.loop_limit;
    for (ThreadSet rest = machine_.live & machine_.shared.started; rest != 0;
         rest = without_first(rest)) {
      const ThreadId thread = first_of(rest);
      if (machine_.next(thread).kind == Kind::cut) {
        culprit = thread;
        reason = "it goes on and on without synchronising";
      } else if (graph_[graph_.last(thread)].idle_steps >= limit) {
        culprit = thread;
        reason = concat("it read the same atomics ", limit,
                        " times without changing one, and its state never repeated");
      } else if (graph_[graph_.last(thread)].stale_reads >= limit) {
        culprit = thread;
        reason = concat("it can go on for more than ", limit,
                        " iterations before it sees another thread's write");
      }
    }
    if (graph_.size() < most_events && machine_.next(culprit).kind != Kind::cut) {
      problem_.notes = {
          "a counter in a spin loop does this; if the loop does end, raise --loop-limit"};
    }
    problem_.message = concat("a loop in ", thread_name(culprit), " cannot be bounded: ", reason);
    const Stack stack = stack_of_suspended(thread_of(culprit));
    add_places(problem_, stack, "it was stopped here", 2);
    end_with(culprit, "is stopped", stack);
  }

  Machine& machine_;
  const Graph& graph_;
  Recorder& recorder_;
  Problem problem_;
  std::vector<ExtraRow> extras_;
  std::vector<TraceRow> endings_;
};

}  // namespace

Diagnosis diagnose(Machine& machine, Ending ending, Recorder& recorder) {
  return Doctor(machine, recorder).diagnose(ending);
}

Problem describe(const Failure& failure) {
  Problem problem = summarise(Ending::failed, failure);
  add_places(problem, failure.stack, "", 2);
  return problem;
}

Problem summarise(Ending ending, const Failure& failure) {
  if (ending == Ending::deadlock) return {Verdict::violated, "deadlock", "deadlock"};
  if (ending == Ending::livelock) return {Verdict::violated, "livelock", "livelock"};
  if (ending == Ending::cut)
    return {Verdict::unknown, "unbounded-loop", "a loop cannot be bounded"};
  const std::string message =
      failure.message.empty() ? failure.kind : with_thread(failure.message, failure.thread);
  return {.verdict = failure.verdict,
          .kind = failure.kind,
          .message = message,
          .details = failure.details};
}

}  // namespace seriatim::runtime
