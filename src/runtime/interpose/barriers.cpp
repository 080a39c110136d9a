// Barriers and latches. Their arrivals are left unordered until the program is seen to depend on
// the order; the search then starts again, with ordinary atomics in their place.
#include <pthread.h>

#include <cerrno>

#include "runtime/interpose/interpose.hpp"

namespace seriatim::runtime {

namespace {

bool are_unordered(Address pc) {
  if (running == nullptr) return false;
  leave_prologue(pc);
  return !machine->lessons.orders_barriers;
}

// A barrier that was made outside the exploration has no identity, and goes by its address.
Address key_of(const void* barrier, unsigned identity) {
  return identity != 0 ? identity : address_of(barrier);
}

// Returns how many arrivals complete the phase.
std::uint64_t arrive(Address key, std::uint64_t count, std::uint64_t phase_size, Address pc) {
  const auto before = static_cast<std::uint64_t>(ask({.operand = count,
                                                      .expected = phase_size,
                                                      .address = key,
                                                      .pc = pc,
                                                      .kind = Kind::arrive,
                                                      .role = Role::barrier_arrive}));
  return (before / phase_size + 1) * phase_size;
}

void await(Address key, std::uint64_t arrivals, Address pc) {
  ask({.operand = arrivals,
       .address = key,
       .pc = pc,
       .kind = Kind::await,
       .role = Role::barrier_leave});
}

// The C library keeps `count` in the same place.
struct Barrier {
  unsigned arrivals;
  unsigned unused;
  unsigned count;
  unsigned more_unused[3];
  unsigned identity;
};
static_assert(sizeof(Barrier) <= sizeof(pthread_barrier_t));

int wait_in_order(Barrier& barrier, Address pc) {
  const unsigned count = barrier.count;
  const Address key = key_of(&barrier, barrier.identity);
  const auto before = static_cast<unsigned>(ask({.operand = 1,
                                                 .address = address_of(&barrier.arrivals),
                                                 .pc = pc,
                                                 .kind = Kind::update,
                                                 .order = Order::acq_rel,
                                                 .size = 4,
                                                 .arithmetic = Arithmetic::add,
                                                 .role = Role::barrier_arrive}));
  // The last to arrive opens a gate that only this phase uses.
  const Address gate = (key * 0x9e3779b97f4a7c15 >> 8) + before / count;
  if (before % count != count - 1) {
    await(gate, 1, pc);
    return 0;
  }
  ask({.operand = 1,
       .expected = 1,
       .address = gate,
       .pc = pc,
       .kind = Kind::arrive,
       .role = Role::internal});
  return PTHREAD_BARRIER_SERIAL_THREAD;
}

}  // namespace

// For instrumented/latch and instrumented/barrier.
EXPORTED unsigned __seriatim_new_barrier() { return running != nullptr ? new_identity() : 0; }
EXPORTED int __seriatim_arrivals_are_unordered() { return are_unordered(CALLER); }
EXPORTED void __seriatim_order_arrivals() {
  if (are_unordered(CALLER)) learn(&Lessons::orders_barriers);
}
EXPORTED long __seriatim_arrive(const void* barrier, unsigned identity, long count,
                                long phase_size) {
  if (count < 0 || count > phase_size) misuse("{thread} counts more arrivals than are expected");
  return count == 0
             ? 0
             : static_cast<long>(arrive(key_of(barrier, identity), count, phase_size, CALLER));
}
EXPORTED void __seriatim_await(const void* barrier, unsigned identity, long arrivals) {
  await(key_of(barrier, identity), arrivals, CALLER);
}

EXPORTED int pthread_barrier_init(pthread_barrier_t* object,
                                  const pthread_barrierattr_t* attributes,
                                  unsigned count) noexcept {
  if (running == nullptr) return REAL(pthread_barrier_init)(object, attributes, count);
  if (count == 0) return EINVAL;
  note_write(object, sizeof(Barrier), CALLER);
  // On a stack or the heap, an old barrier's bytes may only mean that its memory is being reused.
  if (modules.is_loaded(address_of(object)) && reinterpret_cast<Barrier*>(object)->count != 0) {
    misuse("{thread} initialises a barrier again without destroying it");
  }
  *reinterpret_cast<Barrier*>(object) = {.count = count, .identity = new_identity()};
  return 0;
}

EXPORTED int pthread_barrier_destroy(pthread_barrier_t* object) noexcept {
  if (running == nullptr) return REAL(pthread_barrier_destroy)(object);
  unsigned& count = reinterpret_cast<Barrier*>(object)->count;
  note_write(&count, sizeof count, CALLER);
  count = 0;
  return 0;
}

EXPORTED int pthread_barrier_wait(pthread_barrier_t* object) noexcept {
  if (running == nullptr) return REAL(pthread_barrier_wait)(object);
  Barrier& barrier = *reinterpret_cast<Barrier*>(object);
  note_read(&barrier.count, sizeof barrier.count, CALLER);
  if (barrier.count == 0)
    misuse("{thread} waits at a barrier that is not initialised, or is destroyed");
  if (!are_unordered(CALLER)) return wait_in_order(barrier, CALLER);
  // The result tells the last to arrive from the rest.
  if (!machine->liveness.after_call(CALLER).result) learn(&Lessons::orders_barriers);
  const Address key = key_of(object, barrier.identity);
  await(key, arrive(key, 1, barrier.count, CALLER), CALLER);
  return 0;
}

}  // namespace seriatim::runtime
