#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace seriatim::runtime {

// Joins texts and numbers. The runtime does without fmt, whose library would allocate with the
// program's operator new.
std::string concat(const auto&... parts) {
  std::string text;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::integral<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

}  // namespace seriatim::runtime
