#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Small pieces of text that every report words the same way.
namespace seriatim::report {

// "1,270,080"
std::string with_commas(std::uint64_t number);

// "1 execution", "1,024 executions"
std::string counted(std::uint64_t number, std::string_view noun);

// "0.42 ms", "3.1 s", "4 min 10 s"
std::string describe_seconds(double seconds);

// The text as valid UTF-8 with no control character but the newline: the rest are escaped.
std::string printable(std::string_view text);

// How many characters the UTF-8 text has.
std::size_t width_of(std::string_view text);

// The text cut to `width` characters, ending in "…" if any were lost.
std::string shortened(std::string_view text, std::size_t width);

// The text with spaces added to make it `width` characters.
std::string padded(std::string_view text, std::size_t width);

}  // namespace seriatim::report
