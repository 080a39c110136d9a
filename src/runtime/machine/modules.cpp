#include "runtime/machine/modules.hpp"

#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cerrno>
#include <span>
#include <string_view>

namespace seriatim::runtime {

constinit Modules modules;

namespace {

using Dynamic = ElfW(Dyn);
const Dynamic* executable_dynamic = nullptr;

Address value_in(const Dynamic* entry, int tag) {
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_un.d_val;
}

// The loader fills this in as functions are first called. Rolled back, it would do so every time.
Range linkage_table(const Dynamic* dynamic) {
  constexpr std::size_t reserved = 3;
  const Address begin = value_in(dynamic, DT_PLTGOT);
  return {begin, begin + (reserved + value_in(dynamic, DT_PLTRELSZ) / sizeof(ElfW(Rela))) *
                             sizeof(Address)};
}

int add_module(dl_phdr_info* info, std::size_t, void*) {
  const std::span headers(info->dlpi_phdr, info->dlpi_phnum);
  const auto range_of = [&](const ElfW(Phdr) & header) {
    return Range{info->dlpi_addr + header.p_vaddr,
                 info->dlpi_addr + header.p_vaddr + header.p_memsz};
  };
  Range image{UINTPTR_MAX, 0};
  Address read_only_end = 0;
  Range table;
  for (const auto& header : headers) {
    const Range range = range_of(header);
    if (header.p_type == PT_LOAD)
      image = {std::min(image.begin, range.begin), std::max(image.end, range.end)};
    if (header.p_type == PT_GNU_RELRO) read_only_end = range.end;
    if (header.p_type == PT_DYNAMIC) table = linkage_table(pointer_to<Dynamic>(range.begin));
    if (header.p_type == PT_DYNAMIC && modules.images.empty()) {
      executable_dynamic = pointer_to<Dynamic>(range.begin);
      modules.executable_base = info->dlpi_addr;
    }
  }
  modules.images.push_back(image);
  if (table.contains(read_only_end)) read_only_end = table.end;

  const std::string_view name = info->dlpi_name;
  if (image.contains(address_of(&modules))) modules.runtime = image;
  if (name.ends_with("/libc.so.6")) modules.system[0] = image;
  if (image.contains(getauxval(AT_BASE))) modules.system[1] = image;
  if (name.ends_with("/libgcc_s.so.1")) modules.system[2] = image;
  const auto is_named = [&](std::string_view part) { return name.find(part) != name.npos; };
  const bool serves_runtime = is_named("/libdw.so") || is_named("/libelf.so") || is_named("/libZy");
  const bool is_program = !modules.is_system(image.begin) && !serves_runtime;
  const bool is_standard = is_named("/libstdc++.") || is_named("/libm.") ||
                           is_named("/libseriatim_") || is_named("vdso") || is_named("/libfmt.") ||
                           is_named("/libz.") || is_named("/liblzma.") || is_named("/libbz2.") ||
                           is_named("/libzstd.");

  for (const auto& header : headers) {
    const Range range = range_of(header);
    if (header.p_type == PT_LOAD && (header.p_flags & PF_W) && is_program &&
        range.end > read_only_end) {
      modules.program_data.push_back({std::max(range.begin, read_only_end), range.end});
    }
    if (header.p_type == PT_LOAD && (header.p_flags & PF_X) && is_program && !is_standard) {
      modules.program_code.push_back(range);
    }
    // A library that was opened later has its block on the heap, not beside the thread pointer.
    const auto offset =
        static_cast<std::ptrdiff_t>(address_of(info->dlpi_tls_data) - thread_pointer());
    if (header.p_type != PT_TLS || offset >= 0 ||
        offset < -static_cast<std::ptrdiff_t>(gigabyte / 2))
      continue;
    modules.lowest_thread_local = std::min(modules.lowest_thread_local, offset);
    if (is_program) {
      modules.thread_locals.push_back(
          {offset, header.p_memsz, {range.begin, range.begin + header.p_filesz}});
    }
  }
  return 0;
}

}  // namespace

void find_modules() {
  modules = {};
  dl_iterate_phdr(add_module, nullptr);
  modules.errno_offset = static_cast<std::ptrdiff_t>(address_of(&errno) - thread_pointer());
}

std::span<const Address> executable_array(int tag, int size_tag) {
  return {pointer_to<Address>(modules.executable_base + value_in(executable_dynamic, tag)),
          value_in(executable_dynamic, size_tag) / sizeof(Address)};
}

}  // namespace seriatim::runtime
