#pragma once

#include <bit>
#include <cstdint>

// What a thread asks to do next. Locks, condition variables and the rest are built from these.
namespace seriatim::exploration {

using Value = unsigned __int128;
using ThreadId = std::uint8_t;
using ThreadSet = unsigned __int128;
// Where an event stands in its execution, counting from one. Zero is the initial state.
using Position = std::uint16_t;
using LocationId = std::uint32_t;

inline constexpr unsigned most_threads = 127;
inline constexpr unsigned most_events = 65000;

constexpr ThreadSet only(unsigned thread) { return ThreadSet{1} << thread; }

constexpr ThreadId first_of(ThreadSet threads) {
  const auto low = static_cast<std::uint64_t>(threads);
  return low != 0 ? std::countr_zero(low)
                  : 64 + std::countr_zero(static_cast<std::uint64_t>(threads >> 64));
}

constexpr ThreadSet without_first(ThreadSet threads) { return threads & (threads - 1); }

constexpr unsigned size_of(ThreadSet threads) {
  return std::popcount(static_cast<std::uint64_t>(threads)) +
         std::popcount(static_cast<std::uint64_t>(threads >> 64));
}

// Numbered as compilers number them.
enum class Order : std::uint8_t { relaxed, consume, acquire, release, acq_rel, seq_cst };

constexpr bool acquires(Order order) { return order != Order::relaxed && order != Order::release; }
constexpr bool releases(Order order) { return order >= Order::release; }

enum class Kind : std::uint8_t {
  load,
  store,
  update,            // Applies `arithmetic`.
  update_unless,     // The same, but only reads if it finds `expected`.
  compare_exchange,  // Writes `operand` if it finds `expected`.
  fence,
  choice,  // Picks a number below `operand`.
  spawn,   // `operand` is one more than a thread that the new one is interchangeable with, or zero.
  join,    // `operand` is the thread.
  // Arrivals at a barrier do not depend on one another, so their order is not explored.
  arrive,  // Adds `operand` to the arrivals at `address`, and finds how many came before.
  await,   // Goes on once there have been `operand` of them.
  // The rest are states of a thread that will take no further step.
  finished,
  abandoned,  // An assumption failed.
  cut,        // A limit was reached.
};

enum class Arithmetic : std::uint8_t {
  exchange,
  add,
  subtract,
  bit_and,
  bit_or,
  bit_xor,
  bit_nand,
  clear_any_bit,  // Each set bit gives a variant.
};

// When a thread must wait instead of reading a value. Only locations whose writes are totally
// ordered by causality, as a lock's are, may be waited on.
enum class Wait : std::uint8_t { never, until_expected, while_expected, while_operand };

// What the operation is for. The search needs a few of these; reports need them all.
enum class Role : std::uint8_t {
  atomic,
  racy,      // A plain access whose race is suppressed.
  internal,  // Not shown.
  lock,
  unlock,
  lock_shared,
  unlock_shared,
  once,
  once_done,
  semaphore_wait,
  semaphore_post,
  barrier_arrive,
  barrier_leave,
  wait,
  wake,
  timed_wake,  // Like `wake`, but a sibling execution covers its never coming.
  notify,
  spurious_choice,
  timeout_choice,
  delay_choice,  // Before a reading of the clock; `address` is its site.
  user_choice,
  mark,
};

constexpr bool takes_lock(Role role) { return role == Role::lock || role == Role::lock_shared; }
constexpr bool changes_lock(Role role) { return role >= Role::lock && role <= Role::unlock_shared; }

namespace trait {
inline constexpr std::uint8_t weak = 1;  // A compare-exchange that may fail spuriously.

// What the thread did between its previous operation and this one.
inline constexpr std::uint8_t after_effect = 4;
inline constexpr std::uint8_t after_stack_write = 8;
inline constexpr std::uint8_t after_new_access = 16;
inline constexpr std::uint8_t after_clock = 32;
inline constexpr std::uint8_t history =
    after_effect | after_stack_write | after_new_access | after_clock;
}  // namespace trait

struct Operation {
  Value operand;
  Value expected;
  std::uintptr_t address;
  std::uintptr_t pc;
  Kind kind;
  Order order;
  Order failure_order;  // Applies when a conditional update only reads.
  std::uint8_t size;
  Arithmetic arithmetic;
  Wait wait;
  Role role;
  std::uint8_t traits;

  bool accesses_memory() const { return kind <= Kind::compare_exchange; }
  bool is_step() const { return kind < Kind::finished; }
  bool reads() const { return accesses_memory() && kind != Kind::store; }
  bool has(std::uint8_t some) const { return (traits & some) != 0; }

  bool waits_on(Value found) const {
    if (wait == Wait::never) return false;
    if (wait == Wait::until_expected) return found != expected;
    return found == (wait == Wait::while_expected ? expected : operand);
  }

  // Variant one of a compare-exchange is its spurious failure.
  bool writes(Value found, unsigned variant) const {
    if (kind == Kind::compare_exchange) return found == expected && variant == 0;
    return kind == Kind::update_unless ? found != expected : kind != Kind::load;
  }

  Order order_when(bool writing) const {
    return writing || kind == Kind::load ? order : failure_order;
  }

  Value written(Value found, unsigned variant) const {
    const Value all = size == 16 ? ~Value{0} : Value{~std::uint64_t{0} >> (64 - 8 * size)};
    switch (arithmetic) {
      case Arithmetic::exchange:
        return operand;
      case Arithmetic::add:
        return (found + operand) & all;
      case Arithmetic::subtract:
        return (found - operand) & all;
      case Arithmetic::bit_and:
        return found & operand;
      case Arithmetic::bit_or:
        return found | operand;
      case Arithmetic::bit_xor:
        return found ^ operand;
      case Arithmetic::bit_nand:
        return ~(found & operand) & all;
      case Arithmetic::clear_any_bit:
        break;
    }
    Value rest = found;
    for (; variant > 0; --variant) rest = without_first(rest);
    return found & ~(rest & -rest);
  }
};

}  // namespace seriatim::exploration
