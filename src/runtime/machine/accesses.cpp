// The machine's handling of memory: plain accesses, the lifetime of what they touch, and the
// graph's locations.
#include <algorithm>
#include <utility>

#include "runtime/machine/machine.hpp"
#include "runtime/machine/modules.hpp"

namespace seriatim::runtime {

namespace {

// Whether a write, which has now happened, may have changed anything.
bool changes_memory(const PlainAccess& write) {
  const unsigned offset = write.address % 8;
  if (offset + write.size > 8) return true;
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * write.size) << 8 * offset;
  return ((word_at(write.address) ^ write.word) & mask) != 0;
}

void note_effect(Thread& thread, const PlainAccess& write) {
  if (!changes_memory(write)) return;
  const bool is_own = stack_of(thread.id).contains(write.address);
  thread.history |= is_own ? trait::after_stack_write : trait::after_effect;
}

}  // namespace

void Machine::check_buffered_accesses(Thread& thread) {
  // A race comes before whatever it then made go wrong.
  const bool had_failed = std::exchange(failed, false);
  for (const PlainAccess* access = accesses_.data(); access != access_buffer.next && !failed;
       ++access) {
    check_access(thread, *access);
  }
  failed |= had_failed;
}

void Machine::check_access(Thread& thread, const PlainAccess& access) {
  if (access.kind != PlainAccess::Kind::free && !check_lifetime(thread, access)) return;
  if (access.kind == PlainAccess::Kind::write) note_effect(thread, access);
  if (direct_) return;
  const std::uint32_t known = shadow_.size();
  if (const Party* earlier = shadow_.add(access, thread.id)) {
    const Position epoch = graph[graph.last(thread.id)].epoch;
    report_race(thread, bytes_of(access),
                {thread.id, access.pc, 0, epoch, access.kind, access.is_scalar}, *earlier);
  }
  if (shadow_.size() == known) return;
  thread.history |= trait::after_new_access;
  if (thread.uses_clock && access.kind == PlainAccess::Kind::write &&
      !stack_of(thread.id).contains(access.address))
    shared.threads[thread.id].written_from += access.pc;
}

const FreedRange* Machine::freed_range_at(Address address) const {
  for (std::uint32_t i = shared.freed_ranges; i-- > 0;) {
    if (freed_ranges[i].range.contains(address)) return &freed_ranges[i];
  }
  return nullptr;
}

std::optional<Heap::Block> Machine::block_at(Address address) const {
  if (!slots_area.contains(address) || !(shared.with_heap & only(owner_of(address))))
    return std::nullopt;
  const ThreadId owner = owner_of(address);
  for (const Heap::Block& block : Heap::blocks_of(owner, shared.threads[owner].heap)) {
    if (block.range.contains(address)) return block;
  }
  return std::nullopt;
}

bool Machine::check_lifetime(Thread& thread, const PlainAccess& access) {
  const Address address = access.address;

  const ThreadId owner = owner_of(address);
  const bool is_borrowed =
      owner != thread.id && slots_area.contains(address) && stack_of(owner).contains(address);
  if (is_borrowed && thread.id != observer) shared.with_shared_stack |= only(owner);
  // The main thread's stack is kept, since programs often return from main while threads use it.
  const bool stack_is_gone =
      is_borrowed && ((live & only(owner)) ? address < thread_of(owner).frames_begin : owner != 0);
  const FreedRange* freed = shared.freed_ranges == 0 ? nullptr : freed_range_at(address);
  if (access.word != Heap::poison && !stack_is_gone && freed == nullptr) [[likely]]
    return true;

  Failure found{
      .kind = "use-after-free",
      .thread = thread.id,
      .stack = {access.pc},
      .bytes = bytes_of(access),
      .access = {thread.id, access.pc, 0, graph[graph.last(thread.id)].epoch, access.kind},
      .earlier = {.kind = PlainAccess::Kind::free}};
  if (stack_is_gone) {
    found.earlier.thread = owner;
  } else if (freed != nullptr) {
    found.earlier.pc = freed->pc;
  } else if (slots_area.contains(address)) {
    // The program may only have copied the pattern here, with code that we cannot see.
    const auto block = block_at(address);
    if (!block || !block->header->is_freed) return true;
    found.earlier.pc = block->header->pc;
  }
  if (thread.operation.pc == access.pc && thread.request == Thread::Request::operation) {
    found.stack = stack_of_suspended(thread);
  }
  fail(std::move(found));
  return false;
}

// A return frees a part of a thread's stack, and the thread's end frees all of it.
void Machine::check_stack_is_unused(Thread& thread, Range part) {
  check_access(thread, {part.begin, 0, 0, part.size(), PlainAccess::Kind::free});
}

bool Machine::report_race(Thread& thread, Range bytes, const Party& access, const Party& earlier) {
  const auto is_ignored = [&](const Party& party) {
    return std::ranges::count(lessons.ignored_code, party.pc - modules.executable_base) != 0;
  };
  if (is_ignored(access) || is_ignored(earlier)) return false;
  const bool frees = access.kind == PlainAccess::Kind::free;
  fail({.kind = frees ? "use-after-free" : "data-race",
        .thread = thread.id,
        .stack = {access.pc},
        .bytes = bytes,
        .access = access,
        .earlier = earlier});
  return true;
}

// Deals with a suspension for a plain access, and with what a racy one left to do. Returns whether
// the thread should run on.
bool Machine::handle_single_access(Thread& thread) {
  if (std::exchange(thread.has_unsettled_write, false)) note_effect(thread, unsettled_write_);
  if (std::exchange(thread.has_deferred, false)) {
    // The racy access that came before this suspension has now happened. Memory goes back to the
    // latest write, and a store becomes an operation, ahead of whatever the thread asks for now.
    Operation& racy = thread.deferred_operation;
    racy.operand = load_value(racy.address, racy.size);
    store_value(racy.address, racy.size, std::exchange(racy.expected, 0));
    if (racy.kind == Kind::store) {
      std::swap(thread.operation, racy);
      thread.deferred_request = std::exchange(thread.request, Thread::Request::operation);
      return false;
    }
  }
  if (std::exchange(thread.request, Thread::Request::operation) == Thread::Request::operation)
    return false;

  const PlainAccess access = thread.access;
  if (access.is_scalar && !direct_ && std::ranges::count(racy_pcs_, access.pc) != 0) {
    const bool writes = access.kind == PlainAccess::Kind::write;
    const Operation racy{.address = access.address,
                         .pc = access.pc,
                         .kind = writes ? Kind::store : Kind::load,
                         .size = static_cast<std::uint8_t>(access.size),
                         .role = Role::racy};
    if (!writes) {
      thread.operation = racy;
      return false;
    }
    thread.deferred_operation = racy;
    thread.deferred_operation.expected = load_value(racy.address, racy.size);
    thread.has_deferred = true;
    return true;
  }

  if (tracer_ != nullptr) tracer_->on_access(thread, access);
  // It has not happened yet, so whether a write changes anything is seen at the next suspension.
  if (access.kind == PlainAccess::Kind::write) {
    unsettled_write_ = access;
    thread.has_unsettled_write = true;
  }
  check_access(thread, access);
  return !failed;
}

void Machine::perform_racy(Thread& thread, const Event& event) {
  if (event.writes) {
    thread.operation = thread.deferred_operation;
    thread.request = thread.deferred_request;
    steps_ = steps_ + 1;
    if (needs_resuming(thread)) run(thread, 0);
    return;
  }
  const Operation& load = event.operation;
  thread.deferred_operation = load;
  thread.deferred_operation.expected = load_value(load.address, load.size);
  thread.has_deferred = thread.deferred_operation.expected != event.found;
  if (thread.has_deferred) store_value(load.address, load.size, event.found);
  run(thread, 0);
}

Value Machine::latest_value(Address address, unsigned size) {
  const auto location = shadow_.find_location(address, size);
  return location ? graph.location(*location).writes.back().value : 0;
}

LocationId Machine::locate(ThreadId id) {
  Thread& thread = thread_of(id);
  const Operation& operation = thread.operation;
  const auto location = shadow_.find_location(operation.address, operation.size);
  if (is_virtual(operation.address)) return location ? *location : relocate(thread, 0, false);
  const PlainAccess access{operation.address, operation.pc, word_at(operation.address),
                           operation.size,
                           operation.reads() ? PlainAccess::Kind::read : PlainAccess::Kind::write};
  if (!check_lifetime(thread, access)) return 0;
  const Value in_memory = load_value(operation.address, operation.size);
  if (location && graph.location(*location).writes.back().value == in_memory) return *location;
  return relocate(thread, in_memory, location.has_value());
}

// The bytes are new to atomics, or were written plainly, or are now an atomic of another size. If
// all that came before is ordered before this, they simply start a new life.
LocationId Machine::relocate(Thread& thread, Value in_memory, bool same_shape) {
  const Operation& operation = thread.operation;
  if (shadow_.unordered_atomic(operation.address, operation.size, thread.id)) {
    Event access{.operation = operation, .thread = thread.id, .writes = true};
    if (const Party* earlier = shadow_.check(access)) {
      const auto kind = operation.reads() ? PlainAccess::Kind::read : PlainAccess::Kind::write;
      report_race(thread, bytes_of(operation), {thread.id, operation.pc, 0, 0, kind, false, true},
                  *earlier);
    }
    fail_at(thread, Verdict::unknown, "unsupported",
            same_shape ? "an atomic was changed by code that is not instrumented"
                       : "atomic accesses of different sizes overlap, with nothing to order them");
    return 0;
  }
  const LocationId location = graph.add_location(in_memory);
  shadow_.add_location(operation.address, operation.size, location);
  return location;
}

}  // namespace seriatim::runtime
