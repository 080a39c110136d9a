#include "runtime/machine/output.hpp"

#include <stdio_ext.h>
#include <unistd.h>

#include "runtime/machine/layout.hpp"
#include "runtime/machine/private_heap.hpp"

namespace seriatim::runtime {

void Output::capture() {
  constexpr std::size_t buffer_size = 4 * megabyte;
  streams_[0] = stdout;
  streams_[1] = stderr;
  for (std::FILE* stream : streams_) {
    __fpurge(stream);
    std::setvbuf(stream, static_cast<char*>(private_heap::allocate(buffer_size)), _IOFBF,
                 buffer_size);
    // A thread that crashes while printing must not keep the lock.
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
  }
}

void Output::append(std::string_view bytes) {
  constexpr std::size_t most_kept = 16 * megabyte;
  if (echoes) dprintf(STDOUT_FILENO, "%.*s", static_cast<int>(bytes.size()), bytes.data());
  if (text_.size() < most_kept) text_ += bytes;
}

void Output::take_from(std::FILE* stream) {
  append({stream->_IO_write_base, stream->_IO_write_ptr});
  stream->_IO_write_ptr = stream->_IO_write_base;
}

}  // namespace seriatim::runtime
