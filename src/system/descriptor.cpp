#include "system/descriptor.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace seriatim::system {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool read_some(int descriptor, std::string& into) {
  char block[1 << 16];
  errno = 0;
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block));
  if (count <= 0) return false;
  errno = 0;
  into.append(block, static_cast<std::size_t>(count));
  return true;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

}  // namespace seriatim::system
