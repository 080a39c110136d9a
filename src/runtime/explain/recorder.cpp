#include "runtime/explain/recorder.hpp"

#include <algorithm>

namespace seriatim::runtime {

namespace {

// The memory of the object that an operation is about, if it has any.
Range object_of(const Operation& operation) {
  if (operation.accesses_memory() && !is_virtual(operation.address)) return bytes_of(operation);
  const Address address =
      is_virtual(operation.address) ? behind(operation.address) : operation.address;
  return {address, address + sizeof(int)};
}

}  // namespace

bool Recorder::watches(const Failure& failure) const {
  return failure.bytes.begin == watched_.bytes.begin && failure.bytes.end == watched_.bytes.end;
}

Ending Recorder::replay(Search& search, const Path& path) {
  names_.emplace(machine_);
  events_.clear();
  accesses_.clear();
  machine_.set_tracer(this);
  const Ending ending = search.replay(path);
  machine_.set_tracer(nullptr);
  return ending;
}

void Recorder::on_event(const Thread& thread, const Event& event) {
  const Operation& operation = event.operation;
  events_.resize(machine_.graph.size());
  Noted& noted = events_.emplace_back(stack_of_suspended(thread));
  // A racy store becomes an operation only once its thread has moved on.
  if (operation.role == Role::racy && event.writes) noted.stack = {operation.pc};

  const Range object = object_of(operation);
  names_->study(object.begin);
  if (event.reads) names_->study_value(object, event.found);
  if (event.writes) names_->study_value(object, operation.operand);
  if (slots_area.contains(object.begin) &&
      runtime::stack_of(owner_of(object.begin)).contains(object.begin)) {
    noted.name = names_->of(object);
  }
}

void Recorder::on_access(const Thread& thread, const PlainAccess& access) {
  if (!bytes_of(access).overlaps(watched_.bytes)) return;
  const Position after = machine_.graph.last(thread.id);
  const auto is_repeat = [&](const Access& known) {
    return known.thread == thread.id && known.after == after && known.access.pc == access.pc &&
           known.access.kind == access.kind;
  };
  if (std::any_of(accesses_.rbegin(), accesses_.rend(), is_repeat)) return;
  names_->study(watched_.bytes.begin);
  accesses_.push_back(
      {access, thread.id, after, machine_.epoch_of(thread.id), stack_of_suspended(thread)});
}

const Recorder::Noted& Recorder::event(Position position) const {
  static const Noted nothing;
  return position < events_.size() ? events_[position] : nothing;
}

const Recorder::Access* Recorder::access_of(const Party& party, bool is_earlier) const {
  if (party.event != 0) return nullptr;
  // All that is known of the release of a block is its instruction.
  const bool is_any_free = is_earlier && party.kind == PlainAccess::Kind::free;
  const auto fits = [&](const Access& noted) {
    return noted.access.pc == party.pc && noted.access.kind == party.kind &&
           (is_any_free ||
            (noted.thread == party.thread && (!is_earlier || noted.epoch == party.epoch)));
  };
  const auto found = std::find_if(accesses_.rbegin(), accesses_.rend(), fits);
  return found != accesses_.rend() ? &*found : nullptr;
}

Stack Recorder::stack_of(const Party& party, bool is_earlier) const {
  const Access* access = access_of(party, is_earlier);
  Stack stack = access != nullptr ? access->stack : event(party.event).stack;
  return stack.empty() ? Stack{party.pc} : stack;
}

Stack Recorder::allocation_of(Address block) const {
  const auto found = allocations_.find(block);
  return found != allocations_.end() ? found->second : Stack();
}

Name Recorder::name_of(const Operation& operation) {
  const Range object = object_of(operation);
  names_->study(object.begin);
  return names_->of(object);
}

Name Recorder::name_of(Position position) {
  const std::optional<Name>& name = event(position).name;
  return name ? *name : names_->of(object_of(machine_.graph[position].operation));
}

}  // namespace seriatim::runtime
