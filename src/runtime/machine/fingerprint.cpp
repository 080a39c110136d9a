// A thread's private state is its next operation, the registers that a call preserves, and its
// stack.
#include <algorithm>
#include <span>

#include "runtime/machine/machine.hpp"
#include "runtime/machine/modules.hpp"

namespace seriatim::runtime {

namespace {

// Sums a strong mix of each pair of words and its place, so that pairs do not wait for one another.
// A second sum keeps the half of each product that the mix loses, at no further multiplication.
class Hash {
 public:
  void add(std::uint64_t first, std::uint64_t second) {
    // Given a 128-bit type, the compiler passes the halves through memory.
    std::uint64_t low = first ^ key_;
    std::uint64_t high = second ^ std::rotl(key_, 29) ^ 0xe7037ed1a0b428db;
    asm("mul %1" : "+a"(low), "+d"(high) : : "cc");
    low_ += low ^ high;
    high_ = std::rotl(high_, 23) + low;
    key_ += 0x9e3779b97f4a7c15;
  }
  Value value() const { return Value{high_} << 64 | low_ | 1; }

 private:
  std::uint64_t key_ = 0xa0761d6478bd642f;
  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

// Blanks readings of the virtual clock, which differ in each iteration of a loop that polls with a
// timeout. Whether such a loop ends with time is settled by letting time pass; see loops.cpp.
class TimeFilter {
 public:
  TimeFilter(const Thread& thread, std::int64_t from, std::int64_t span)
      : fractions_(thread.fractions), from_(from), span_(span) {}

  std::uint64_t operator()(std::uint64_t word) {
    // A small number is more likely a counter. The clock starts far from those fractions.
    const bool is_fraction = word >= 100'000 && word < one_second &&
                             (after_seconds_ || std::ranges::count(fractions_, word) != 0);
    after_seconds_ = is_time(word, one_second);
    const bool blank = is_fraction || after_seconds_ || is_time(word, 1) || is_time(word, 1'000) ||
                       is_time(word, 1'000'000);
    return blank ? 0 : word;
  }

 private:
  bool is_time(std::uint64_t word, std::uint64_t unit) const {
    return word - from_ / unit < span_ / unit;
  }

  std::span<const std::uint32_t> fractions_;
  std::uint64_t from_;
  std::uint64_t span_;
  bool after_seconds_ = false;
};

void add_stack(Hash& hash, const Thread& thread, const DeadState& dead, auto filter) {
  const auto* words = pointer_to<const std::uint64_t>(thread.stack_pointer);
  const auto saved = [&](int i) { return dead.registers >> i & 1 ? 0 : filter(words[i]); };
  for (int i = 0; i < saved_registers; i += 2) hash.add(saved(i), saved(i + 1));

  constexpr std::uint64_t masks[] = {~std::uint64_t{0}, ~std::uint64_t{0} << 32, 0xffff'ffff, 0};
  const auto* end = reinterpret_cast<const std::uint64_t*>(&thread);
  std::uint64_t dead_slots = dead.stack;
  for (words += saved_registers + 1; words + 1 < end; words += 2, dead_slots >>= 4) {
    const std::uint64_t first = filter(words[0] & masks[dead_slots & 3]);
    hash.add(first, filter(words[1] & masks[dead_slots >> 2 & 3]));
  }
}

Value hash_of(const Thread& thread, Liveness& liveness, std::uint64_t more, auto filter) {
  const Operation& operation = thread.operation;
  const Address return_address = pointer_to<Address>(thread.stack_pointer)[saved_registers];
  DeadState dead = liveness.after_call(return_address);
  // Under a lock, other threads may read what this one only ever writes.
  if (operation.role != Role::atomic || thread.held_locks != 0) dead.stack = 0;

  Hash hash;
  hash.add(return_address, thread.held_locks + more);
  hash.add(operation.operand, operation.expected);
  if (operation.size == sizeof(Value)) hash.add(operation.operand >> 64, operation.expected >> 64);
  add_stack(hash, thread, dead, filter);
  return hash.value();
}

// A time that a leap leaves behind does not follow the clock, and counts like any other number.
[[gnu::noinline]] Value timeless_hash_of(const Thread& thread, Liveness& liveness,
                                         std::uint64_t more) {
  return hash_of(thread, liveness, more,
                 TimeFilter(thread, thread.clock - clock_leap / 2, clock_leap));
}

}  // namespace

void Machine::take_fingerprint(ThreadId id, Fingerprint& into) {
  if (fingerprint_steps_ == steps_ && fingerprint_thread_ == id) {
    into = known_fingerprint_;
    return;
  }
  const Thread& thread = thread_of(id);
  // The C library writes `errno` unseen.
  const auto error = *pointer_to<std::uint16_t>(thread_pointers_[id] + modules.errno_offset);
  const std::uint64_t more = std::uint64_t{thread.leaps} << 16 | error;
  const Value exact = hash_of(thread, liveness, more, [](std::uint64_t word) { return word; });
  const Value timeless = thread.uses_clock ? timeless_hash_of(thread, liveness, more) : exact;
  fingerprint_steps_ = steps_;
  fingerprint_thread_ = id;
  into.exact = known_fingerprint_.exact = exact;
  into.timeless = known_fingerprint_.timeless = timeless;
}

std::uint64_t Machine::shape(ThreadId id) {
  const Thread& thread = thread_of(id);
  return hash_of(thread, liveness, 0, TimeFilter(thread, clock_start, clock_span));
}

}  // namespace seriatim::runtime
