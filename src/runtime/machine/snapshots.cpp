#include "runtime/machine/snapshots.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "runtime/machine/modules.hpp"

namespace seriatim::runtime {

void* (*Snapshot::copy)(void*, const void*, std::size_t) = nullptr;

namespace {

Range whole_pages(Range range) {
  return {round_down(range.begin, page_size), round_up(range.end, page_size)};
}

bool protect(Range range, int protection) {
  const Range pages = whole_pages(range);
  return mprotect(pointer_to(pages.begin), pages.size(), protection) == 0;
}

std::vector<Range> anonymous_mappings() {
  std::vector<Range> mappings;
  std::FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) std::abort();
  char* line = nullptr;
  for (std::size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
    Range range;
    char permissions[5];
    unsigned long inode = 0;
    const int fields = std::sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %*x %*s %lu", &range.begin,
                                   &range.end, permissions, &inode);
    if (fields == 4 && inode == 0 && std::string_view(permissions) == "rw-p")
      mappings.push_back(range);
  }
  std::free(line);
  std::fclose(maps);
  return mappings;
}

void subtract(std::vector<Range>& ranges, Range hole) {
  std::vector<Range> rest;
  for (const Range& range : ranges) {
    if (range.begin < hole.begin) rest.push_back({range.begin, std::min(range.end, hole.begin)});
    if (range.end > hole.end) rest.push_back({std::max(range.begin, hole.end), range.end});
  }
  ranges = std::move(rest);
}

}  // namespace

void PageTracker::track_process() {
  std::vector<Range> ranges = anonymous_mappings();
  subtract(ranges, {private_area.begin, slots_area.end});
  for (const Range& image : modules.images) subtract(ranges, whole_pages(image));
  // The kernel writes to the thread's control block, which follows the thread pointer.
  const Address self = thread_pointer();
  subtract(ranges, whole_pages({self + modules.lowest_thread_local, self + page_size}));
  ranges.insert(ranges.end(), modules.program_data.begin(), modules.program_data.end());
  for (const Range& range : ranges) track(range);
}

void PageTracker::track(Range range) {
  tracked_.push_back(range);
  if (!protect(range, PROT_READ)) std::abort();
}

bool PageTracker::note_write(Address address) {
  const Range page = whole_pages({address, address + 1});
  const auto found =
      std::ranges::find_if(tracked_, [&](Range range) { return range.overlaps(page); });
  if (found == tracked_.end()) return false;
  const Range range{std::max(page.begin, found->begin), std::min(page.end, found->end)};
  // A second fault there was no write, but a jump.
  if (!hot_.empty() && hot_.back().range.begin == range.begin) return false;
  if (!protect(page, PROT_READ | PROT_WRITE)) return false;
  auto original = std::make_unique_for_overwrite<std::byte[]>(range.size());
  Snapshot::copy(original.get(), pointer_to(range.begin), range.size());
  hot_.push_back({range, std::move(original)});
  hot_bytes_ += range.size();
  return true;
}

}  // namespace seriatim::runtime
