#pragma once

#include <array>
#include <csignal>
#include <vector>

#include "explore/program.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/machine/failure.hpp"
#include "runtime/machine/fiber.hpp"
#include "runtime/machine/heap.hpp"
#include "runtime/machine/liveness.hpp"
#include "runtime/machine/output.hpp"
#include "runtime/machine/shadow.hpp"
#include "runtime/machine/snapshots.hpp"
#include "runtime/protocol.hpp"

namespace seriatim::runtime {

// What outlasts a thread, or comes before it.
struct ThreadSummary {
  void* (*start)(void*);
  void* value;  // Its argument, then its result.
  HeapUse heap;
  std::uint32_t written_from;  // A sum of the instructions that wrote outside its stack, if it uses
                               // the clock.
  std::uint32_t known_time;    // The latest.
  bool is_claimed;             // Joined or detached.
};

// The runtime's part of the program's state. Its logs only grow, so their lengths are enough.
struct SharedState {
  ThreadSet started;
  ThreadSet with_heap;
  ThreadSet with_shared_stack;  // Those whose stacks other threads have used.
  Callback* exit_handlers;
  Callback* invariants;
  Address main_frames;  // From here up, the main thread's stack outlives it.
  std::uint32_t outcomes;
  std::uint32_t freed_ranges;
  std::uint32_t known_times;
  std::uint32_t readings;
  std::uint32_t thread_count;  // One more than the highest that has existed.
  ThreadSummary threads[slot_count];
};

struct FreedRange {
  Range range;
  Address pc;
};

// Watches a replay, for the report. Each thread is suspended where it does the thing.
class Tracer {
 public:
  virtual ~Tracer() = default;
  virtual void on_event(const Thread& thread, const Event& event) = 0;
  virtual void on_access(const Thread& thread, const PlainAccess& access) = 0;
  // These two are called on the running thread.
  virtual void on_allocation(Address block) = 0;
  virtual void on_mark(std::string_view label) = 0;
};

// The plain accesses of the running thread since it was last suspended. Hooks only append here,
// which is quick and leaves nothing on the thread's stack. When `next` reaches `end` they suspend
// instead.
struct AccessBuffer {
  PlainAccess* next = nullptr;
  PlainAccess* end = nullptr;
};
extern AccessBuffer access_buffer;

// Runs the user's code for the search. Its parts are in machine.cpp (threads and operations),
// accesses.cpp, checkpoints.cpp, fingerprint.cpp, signals.cpp and leaks.cpp.
class Machine final : public Program {
 public:
  Machine(Graph& graph, const ExploreOptions& options, const Lessons& lessons);

  // Runs the main thread for as long as it is alone and has no choice, with no graph and no checks
  // for races. That part is never run again.
  void run_prologue(void* (*main)(void*), void* argument);
  // In leaks.cpp. For a complete execution.
  void check_leaks();
  // For one with threads left over, if `has_failed_try`: learns whether loops must be allowed more
  // iterations.
  void check_spins();

  Operation& next(ThreadId thread) override {
    if (!(shared.started & only(thread))) [[unlikely]]
      start(thread);
    return (live & only(thread)) ? thread_of(thread).operation : finished_;
  }
  LocationId locate(ThreadId thread) override;
  void perform(const Event& event) override;
  void take_fingerprint(ThreadId thread, Fingerprint& into) override;
  std::uint64_t shape(ThreadId thread) override;
  bool shares_stack(ThreadId thread) const override {
    return (shared.with_shared_stack & only(thread)) != 0;
  }
  void let_time_pass(ThreadId thread) override;
  bool worth_saving(unsigned steps) const override;
  void save(std::size_t checkpoint) override;
  void restore(std::size_t checkpoint) override;

  // Keeps the first failure of an execution.
  void fail(Failure reason);
  // Notes why the verdict cannot be `holds`, and goes on.
  void doubt(const char* kind, const std::string& message, Stack stack);
  void set_tracer(Tracer* tracer);
  Tracer* tracer() const { return tracer_; }
  void apply_lessons(const Lessons& learnt);
  // Ends the execution, for the search to start again with `new_lessons`.
  void learn(bool Lessons::*lesson);
  // Whether what a thread did in one of its epochs happens before another's next step.
  bool has_seen(ThreadId thread, ThreadId other, Position epoch) const {
    return thread == other || graph.views(graph.basis(thread)).happens_before[other] > epoch;
  }
  Position epoch_of(ThreadId thread) const { return graph[graph.last(thread)].epoch; }
  // Changes whenever any thread is run.
  std::uint64_t steps() const { return steps_; }
  // Whether operations act straight on memory: in the prologue, and in invariants.
  bool is_direct() const { return direct_; }
  // Of a virtual word, without a step.
  Value latest_value(Address address, unsigned size);
  Address handle_of(ThreadId thread) const { return thread_pointers_[thread]; }
  const FreedRange* freed_range_at(Address address) const;
  std::optional<Heap::Block> block_at(Address address) const;
  void prepare_to_fork() { use_thread_locals_of(0); }

  // In signals.cpp. Each process that explores calls this.
  void watch(std::size_t memory_limit);
  static inline volatile std::sig_atomic_t ticked = 0;
  static inline volatile std::sig_atomic_t stop_requested = 0;
  static inline volatile std::sig_atomic_t out_of_memory = 0;

  Graph& graph;
  const ExploreOptions& options;
  Lessons lessons;
  Lessons new_lessons;
  SharedState shared = {};
  PageTracker pages;
  Heap heap{pages};
  Output output;
  Liveness liveness;
  std::vector<FreedRange> freed_ranges;
  std::vector<KnownTime> known_times;
  std::vector<Reading> readings;
  TrialDelays trial_delays;
  std::vector<std::string> outcomes;
  Failure failure;
  std::vector<Failure> doubts;
  bool has_failed_try = false;  // At a lock, in any execution so far.
  bool is_debugged = false;     // One execution runs, with no timer and nothing to roll back.

 private:
  struct Checkpoint {
    Snapshot memory;
    ThreadSet live;
    std::size_t hot_ranges;
    std::size_t output;
    std::uint32_t shadow;
    bool exited;
  };

  bool make_slot(ThreadId thread);
  Thread& reset(ThreadId thread, void (*body)());
  void start(ThreadId thread);
  void use_thread_locals_of(ThreadId thread);
  void run(Thread& thread, Value result);
  bool needs_resuming(Thread& thread);
  void run_directly(Thread& thread);
  bool needs_search(const Operation& operation);
  void check_invariants();
  void check_arrival(const Event& event);
  Value reply(Thread& thread, Value found, unsigned variant);
  void spawn(Thread& parent, ThreadId child);
  void fail_at(Thread& thread, Verdict verdict, const char* kind, const std::string& message);

  void check_buffered_accesses(Thread& thread);
  void check_access(Thread& thread, const PlainAccess& access);
  bool check_lifetime(Thread& thread, const PlainAccess& access);
  // Returns false if the race is one to ignore.
  bool report_race(Thread& thread, Range bytes, const Party& access, const Party& earlier);
  bool handle_single_access(Thread& thread);
  void perform_racy(Thread& thread, const Event& event);
  LocationId relocate(Thread& thread, Value in_memory, bool same_shape);
  void check_stack_is_unused(Thread& thread, Range part);

  static void on_fault(int signal, siginfo_t* info, void* context);
  static void on_tick(int signal);

  Shadow shadow_;
  std::vector<Checkpoint> checkpoints_;
  std::size_t state_bytes_ = 0;  // At the last checkpoint.
  std::array<Address, slot_count> thread_pointers_ = {};
  std::array<Address, slot_count> deepest_ = {};  // The lowest stack pointer at any suspension.
  ThreadId thread_locals_in_use_ = 0;
  std::vector<PlainAccess> accesses_;
  PlainAccess unsettled_write_ = {};
  std::vector<Address> racy_pcs_;
  Tracer* tracer_ = nullptr;
  Operation finished_{.kind = Kind::finished};
  bool direct_ = true;
  bool one_by_one_ = false;  // Each plain access suspends its thread.
  std::size_t accesses_in_step_ = 0;
  std::size_t memory_limit_ = 0;
  volatile std::uint64_t steps_ = 0;
  Fingerprint known_fingerprint_ = {};  // Of the thread that ran last, if `steps_` is as below.
  std::uint64_t fingerprint_steps_ = 0;
  ThreadId fingerprint_thread_ = 0;
  std::optional<std::vector<Address>> cold_roots_;
};

extern Machine* machine;
// Atomic operations are given at least this order.
extern Order weakest_order;
// Of a weak compare-exchange.
extern std::uint8_t weak_traits;

// The most bytes that this process has had resident.
std::size_t peak_memory();

// What each fiber runs, in interpose/threads.cpp.
[[noreturn]] void run_thread();

inline Range bytes_of(const Operation& operation) {
  return {operation.address, operation.address + operation.size};
}
inline Range bytes_of(const PlainAccess& access) {
  return {access.address, access.address + access.size};
}
inline std::uint64_t word_at(Address address) {
  return *pointer_to<std::uint64_t>(round_down(address, 8));
}

inline Value load_value(Address address, unsigned size) {
  if (size == 4) return *pointer_to<std::uint32_t>(address);
  if (size == 8) return *pointer_to<std::uint64_t>(address);
  Value value = 0;
  std::memcpy(&value, pointer_to(address), size);
  return value;
}

inline void store_value(Address address, unsigned size, Value value) {
  if (size == 4) {
    *pointer_to<std::uint32_t>(address) = value;
  } else if (size == 8) {
    *pointer_to<std::uint64_t>(address) = value;
  } else {
    std::memcpy(pointer_to(address), &value, size);
  }
}

}  // namespace seriatim::runtime
