// The compiled parts of libstdc++ that touch the program's objects.
#include <algorithm>
#include <array>

#include "runtime/interpose/watched.hpp"

namespace seriatim::runtime {

namespace {

constexpr std::size_t word = sizeof(void*);

// Every operation on a stream begins with a sentry, which stands for all its writes to the stream.
// Any thread may use the standard streams at any time.
void note_sentry(const void* stream, bool consumes, Address caller) {
  // A guarded static would be a step of the program.
  static constinit std::array<void*, 4> standard = {};
  if (standard[0] == nullptr) {
    std::ranges::transform(std::array{"_ZSt4cout", "_ZSt4cerr", "_ZSt4clog", "_ZSt3cin"},
                           standard.begin(),
                           [](const char* name) { return dlsym(RTLD_DEFAULT, name); });
  }
  if (std::ranges::count(standard, stream) != 0) return;
  consumes ? note_change(stream, word, caller) : note_write(stream, word, caller);
}

// An insertion writes the links of the new node's parent; see instrumented/bits/stl_tree.h.
void note_tree_step(const void* from, const void* to, Address caller) {
  for (const void* node : {from, to}) note_read(node, 4 * word, caller);
}

}  // namespace

// Each of these takes and returns only words. It is exported as a version that is not the default,
// so that the program's calls find it and those of the runtime's own copy of the library do not.
#define FOLLOWED(name, version, noting)                                                           \
  asm(".symver followed" #name ", " #name "@" version);                                           \
  EXPORTED void* followed##name(void* first, void* second, void* third, void* fourth) {           \
    void* const result = REAL_AS(decltype(&followed##name), #name)(first, second, third, fourth); \
    if (const Address caller = CALLER; is_program(caller)) noting;                                \
    return result;                                                                                \
  }
#define EXTRACTING(name, version, size) FOLLOWED(name, version, note_change(second, size, caller))
#define EXTRACTING_NUMBER(letter, Type) \
  EXTRACTING(_ZNSi10_M_extractI##letter##EERSiRT_, "GLIBCXX_3.4.9", sizeof(Type))
// A string's length follows its pointer.
#define EXTRACTING_TEXT(name) EXTRACTING(name, "GLIBCXX_3.4.21", 2 * word)
// The first word of a pool is its table of virtual functions, which it does not change.
#define POOLING(name) \
  FOLLOWED(name, "GLIBCXX_3.4.26", note_change(static_cast<char*>(first) + word, word, caller))
#define STEPPING(name) FOLLOWED(name, "GLIBCXX_3.4", note_tree_step(first, result, caller))

// clang-format off
FOLLOWED(_ZNSo6sentryC1ERSo, "GLIBCXX_3.4", note_sentry(second, false, caller))
FOLLOWED(_ZNSi6sentryC1ERSib, "GLIBCXX_3.4", note_sentry(second, true, caller))
EXTRACTING(_ZNSirsERs, "GLIBCXX_3.4", sizeof(short))
EXTRACTING(_ZNSirsERi, "GLIBCXX_3.4", sizeof(int))
EXTRACTING_NUMBER(b, bool) EXTRACTING_NUMBER(t, short) EXTRACTING_NUMBER(j, int)
EXTRACTING_NUMBER(l, long) EXTRACTING_NUMBER(m, long) EXTRACTING_NUMBER(x, long) EXTRACTING_NUMBER(y, long)
EXTRACTING_NUMBER(f, float) EXTRACTING_NUMBER(d, double)
EXTRACTING_TEXT(_ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE)
EXTRACTING_TEXT(_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EES4_)

POOLING(_ZNSt3pmr28unsynchronized_pool_resource11do_allocateEmm)
POOLING(_ZNSt3pmr28unsynchronized_pool_resource13do_deallocateEPvmm)

STEPPING(_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base) STEPPING(_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base)
STEPPING(_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base) STEPPING(_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base)

// A thread object is its handle, which these clear.
FOLLOWED(_ZNSt6thread4joinEv, "GLIBCXX_3.4.11", note_write(first, word, caller))
FOLLOWED(_ZNSt6thread6detachEv, "GLIBCXX_3.4.11", note_write(first, word, caller))

FOLLOWED(_ZSt11_Hash_bytesPKvmm, "CXXABI_1.3.5", note_read(first, address_of(second), caller))
// clang-format on

}  // namespace seriatim::runtime
