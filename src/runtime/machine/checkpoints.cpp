// A checkpoint is a copy of all that is live: the stacks in use, the small heaps, the hot pages and
// the runtime's own few words. For most tests that is less than a few kilobytes, and far quicker to
// copy than it is to run the program again from `main`.
#include "runtime/machine/machine.hpp"
#include "runtime/machine/modules.hpp"

namespace seriatim::runtime {

bool Machine::worth_saving(unsigned steps) const {
  // A step takes about as long as copying this much.
  constexpr std::size_t bytes_per_step = 2048;
  return steps * bytes_per_step >= std::max(state_bytes_, pages.hot_bytes());
}

void Machine::save(std::size_t index) {
  if (index == checkpoints_.size()) checkpoints_.emplace_back();
  Checkpoint& checkpoint = checkpoints_[index];
  checkpoint.live = live;
  checkpoint.exited = exited;
  checkpoint.hot_ranges = pages.hot().size();
  checkpoint.output = output.text().size();
  checkpoint.shadow = shadow_.size();

  Snapshot& memory = checkpoint.memory;
  memory.clear();
  memory.add({address_of(&shared), address_of(&shared.threads[shared.thread_count])});
  for (const PageTracker::HotRange& hot : pages.hot()) memory.add(hot.range);
  for (ThreadSet rest = shared.with_heap & ~only(observer); rest != 0; rest = without_first(rest)) {
    memory.add(heap.copied_part(first_of(rest), shared.threads[first_of(rest)].heap));
  }
  if (shared.with_heap & only(observer)) {
    const ThreadSummary& summary = shared.threads[observer];
    memory.add({address_of(&summary), address_of(&summary + 1)});
    memory.add(heap.copied_part(observer, summary.heap));
  }
  if (!(live & only(0))) memory.add({shared.main_frames, thread_address(0)});

  const std::size_t thread_bytes =
      racy_pcs_.empty() ? offsetof(Thread, deferred_request) : sizeof(Thread);
  for (ThreadSet rest = live & shared.started; rest != 0; rest = without_first(rest)) {
    const ThreadId id = first_of(rest);
    Thread& thread = thread_of(id);
    thread.saved_errno = *pointer_to<int>(thread_pointers_[id] + modules.errno_offset);
    memory.add({thread.stack_pointer, thread_address(id) + thread_bytes});
    for (const ThreadLocalBlock& block : modules.thread_locals) {
      const Address begin = thread_pointers_[id] + block.offset;
      memory.add({begin, begin + block.size});
    }
  }
  state_bytes_ = memory.size();
}

void Machine::restore(std::size_t index) {
  const Checkpoint& checkpoint = checkpoints_[index];
  live = checkpoint.live;
  exited = checkpoint.exited;
  failed = false;
  steps_ = steps_ + 1;
  output.truncate(checkpoint.output);
  shadow_.truncate(checkpoint.shadow);
  shared.threads[observer].heap = {};
  checkpoint.memory.put_back();
  for (std::size_t i = checkpoint.hot_ranges; i < pages.hot().size(); ++i) {
    const auto& [range, original] = pages.hot()[i];
    Snapshot::copy(pointer_to(range.begin), original.get(), range.size());
  }
  for (ThreadSet rest = live & shared.started; rest != 0; rest = without_first(rest)) {
    const ThreadId id = first_of(rest);
    *pointer_to<int>(thread_pointers_[id] + modules.errno_offset) = thread_of(id).saved_errno;
  }
}

}  // namespace seriatim::runtime
