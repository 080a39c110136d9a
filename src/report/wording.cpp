#include "report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace seriatim::report {
namespace {

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

std::string with_commas(std::uint64_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string describe_seconds(double seconds) {
  if (seconds < 0.01) return fmt::format("{:.2f} ms", seconds * 1e3);
  if (seconds < 1) return fmt::format("{:.0f} ms", seconds * 1e3);
  if (seconds < 100) return fmt::format("{:.1f} s", seconds);
  if (seconds > 1e7) return fmt::format("{:.2g} years", seconds / (365 * 86400));
  const auto whole = static_cast<long>(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  // fmt's debug format knows which characters are printable; it also escapes what we keep.
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t stop = std::min(text.find_first_of("\n\t\"\\", start), text.size());
    const std::string quoted = fmt::format("{:?}", text.substr(start, stop - start));
    shown.append(quoted, 1, quoted.size() - 2);
    if (stop < text.size()) shown += text[stop] == '\t' ? ' ' : text[stop];
    start = stop + 1;
  }
  return shown;
}

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string shortened(std::string_view text, std::size_t width) {
  std::size_t characters = 0;
  std::size_t cut = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (!starts_character(text[index])) continue;
    if (++characters == width) cut = index;
    if (characters > width) return std::string(text.substr(0, cut)) + "…";
  }
  return std::string(text);
}

std::string padded(std::string_view text, std::size_t width) {
  return std::string(text) + std::string(width - std::min(width, width_of(text)), ' ');
}

}  // namespace seriatim::report
