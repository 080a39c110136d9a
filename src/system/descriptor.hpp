#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace seriatim::system {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// Appends what one read gives. Returns false at the end of the input, or on an error, with errno
// set.
bool read_some(int descriptor, std::string& into);

// Returns false, with errno set, if not all of it could be written.
bool write_all(int descriptor, std::string_view bytes);

// Throws std::system_error for errno: "cannot open x: No such file or directory".
[[noreturn]] void throw_errno(const std::string& what);

}  // namespace seriatim::system
