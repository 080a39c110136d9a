#pragma once

#include <string>
#include <string_view>

#include "seriatim/verdict.hpp"

namespace seriatim::report {

// Terminal colours, or none.
class Style {
 public:
  explicit Style(bool colour) : colour_(colour) {}

  std::string strong(std::string_view text) const { return paint("1", text); }
  std::string margin(std::string_view text) const { return paint("34", text); }
  std::string of(Verdict verdict, std::string_view text) const {
    if (verdict == Verdict::holds) return paint("1;32", text);
    return paint(verdict == Verdict::unknown ? "1;33" : "1;31", text);
  }

 private:
  std::string paint(std::string_view code, std::string_view text) const {
    if (!colour_) return std::string(text);
    return std::string("\x1b[").append(code).append("m").append(text).append("\x1b[0m");
  }

  bool colour_;
};

}  // namespace seriatim::report
