// The C library's conversions to and from text: printf, scanf, numbers and dates.
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "runtime/interpose/watched.hpp"

namespace seriatim::runtime {

namespace {

// Reads a format, one conversion at a time.
class Format {
 public:
  explicit Format(std::string_view text) : rest_(text) {}

  // Arguments that are numbered could come in any order, and are not followed.
  bool next_conversion() {
    do {
      skip(rest_.find('%'));
    } while (take("%%"));
    const std::size_t after_digits = rest_.find_first_not_of("0123456789", 1);
    return after_digits != rest_.npos && rest_[after_digits] != '$' && take("%");
  }
  bool take(std::string_view start) {
    const bool is_there = rest_.starts_with(start);
    if (is_there) skip(start.size());
    return is_there;
  }
  std::string_view take_any(std::string_view letters) {
    return skip(rest_.find_first_not_of(letters));
  }
  std::size_t take_number() {
    std::size_t number = 0;
    for (const char digit : take_any("0123456789")) number = 10 * number + (digit - '0');
    return number;
  }
  std::string_view take_length() { return take_any("hlLqjzt"); }
  // A set of characters to scan for counts as a text.
  char take_letter() {
    if (!take("[")) return rest_.empty() ? 0 : skip(1).front();
    take("^");
    skip(rest_.find(']', 1));
    return 's';
  }

 private:
  std::string_view skip(std::size_t count) {
    const std::string_view skipped = rest_.substr(0, count);
    rest_.remove_prefix(skipped.size());
    return skipped;
  }

  std::string_view rest_;
};

bool is_floating(char letter) {
  return std::string_view("aAeEfFgG").find(letter) != std::string_view::npos;
}

void note_printed(const char* text, va_list original, Address caller) {
  note_text(text, caller);
  va_list arguments;
  va_copy(arguments, original);
  for (Format format(text); format.next_conversion();) {
    format.take_any("-+ #'I0123456789");
    if (format.take("*")) va_arg(arguments, int);
    // A negative precision is none, and becomes a huge one.
    std::size_t precision = SIZE_MAX;
    if (format.take("."))
      precision = format.take("*") ? va_arg(arguments, int) : format.take_number();
    const std::string_view length = format.take_length();
    const char letter = format.take_letter();
    if (is_floating(letter)) {
      length == "L" ? void(va_arg(arguments, long double)) : void(va_arg(arguments, double));
    } else if (letter != 'm') {
      const char* word = va_arg(arguments, const char*);
      if (letter == 's' && length.empty()) note_text(word, caller, precision);
    }
  }
  va_end(arguments);
}

std::size_t size_of_scanned(std::string_view length, char letter) {
  if (is_floating(letter))
    return length.empty() ? sizeof(float) : length == "l" ? sizeof(double) : sizeof(long double);
  if (length.starts_with('h')) return length == "h" ? sizeof(short) : sizeof(char);
  return length.empty() && letter != 'p' ? sizeof(int) : sizeof(long);
}

void note_scanned(const char* text, va_list arguments, int assigned, Address caller) {
  for (Format format(text); assigned > 0 && format.next_conversion();) {
    const bool is_skipped = format.take("*");
    const std::size_t width = format.take_number();
    const bool allocates = format.take("m");
    const std::string_view length = format.take_length();
    const char letter = format.take_letter();
    if (is_skipped) continue;
    char* const place = va_arg(arguments, char*);
    const std::size_t size = allocates       ? sizeof(char*)
                             : letter == 's' ? extent_of(place)
                             : letter == 'c' ? std::max<std::size_t>(width, 1)
                                             : size_of_scanned(length, letter);
    note_change(place, size, caller);
    assigned -= letter != 'n';
  }
}

int print_to(std::FILE* stream, const char* format, va_list arguments, Address caller) {
  if (is_program(caller)) note_printed(format, arguments, caller);
  return REAL_AS(int (*)(std::FILE*, const char*, va_list), "vfprintf")(stream, format, arguments);
}

int print_into(char* to, std::size_t size, const char* format, va_list arguments, Address caller) {
  if (is_program(caller)) note_printed(format, arguments, caller);
  const int length = REAL_AS(int (*)(char*, std::size_t, const char*, va_list), "vsnprintf")(
      to, size, format, arguments);
  if (length >= 0 && is_program(caller))
    note_change(to, std::min<std::size_t>(length + 1, size), caller);
  return length;
}

using Scan = int (*)(const char*, const char*, va_list);
int scan(Scan real, const char* text, const char* format, va_list arguments, Address caller) {
  va_list places;
  va_copy(places, arguments);
  const int assigned = real(text, format, arguments);
  if (is_program(caller)) {
    note_text(text, caller);
    note_scanned(format, places, assigned, caller);
  }
  va_end(places);
  return assigned;
}

// The text may go on with bytes that the parser never sees, and that another thread may write.
auto parse(const char* text, char** rest, Address caller, auto parser) {
  char* end = const_cast<char*>(text);
  const auto number = parser(&end);
  if (is_program(caller)) {
    note_read(text, end - text + 1, caller);
    if (rest != nullptr) note_write(rest, sizeof *rest, caller);
  }
  if (rest != nullptr) *rest = end;
  return number;
}

}  // namespace

#define UNPACKED(...) __VA_ARGS__
// Defines a function that takes a format and arguments, and its form that takes a list of them.
#define FORMATTING(name, list_name, parameters, call)                                       \
  EXPORTED int watched_##list_name(UNPACKED parameters, va_list arguments) asm(#list_name); \
  int watched_##list_name(UNPACKED parameters, va_list arguments) { return call; }          \
  EXPORTED int watched_##name(UNPACKED parameters, ...) asm(#name);                         \
  int watched_##name(UNPACKED parameters, ...) {                                            \
    va_list arguments;                                                                      \
    va_start(arguments, format);                                                            \
    const int result = call;                                                                \
    va_end(arguments);                                                                      \
    return result;                                                                          \
  }
#define SCANNING(edition)                                                               \
  FORMATTING(edition##sscanf, edition##vsscanf, (const char* text, const char* format), \
             scan(REAL_AS(Scan, #edition "vsscanf"), text, format, arguments, CALLER))

FORMATTING(printf, vprintf, (const char* format), print_to(stdout, format, arguments, CALLER))
FORMATTING(fprintf, vfprintf, (std::FILE * stream, const char* format),
           print_to(stream, format, arguments, CALLER))
FORMATTING(sprintf, vsprintf, (char* to, const char* format),
           print_into(to, INT_MAX, format, arguments, CALLER))
FORMATTING(snprintf, vsnprintf, (char* to, std::size_t size, const char* format),
           print_into(to, size, format, arguments, CALLER))
SCANNING(__isoc99_)
SCANNING(__isoc23_)

// A parser of floating-point numbers has no base, and ignores that register.
#define PARSING(Number, name)                                                         \
  EXPORTED Number watched_##name(const char* text, char** rest, int base) asm(#name); \
  Number watched_##name(const char* text, char** rest, int base) {                    \
    return parse(text, rest, CALLER, [&](char** end) {                                \
      return REAL_AS(decltype(&watched_##name), #name)(text, end, base);              \
    });                                                                               \
  }
#define PARSING_INTEGERS(name) PARSING(long, name) PARSING(long, __isoc23_##name)
#define PARSING_SIMPLY(Number, name, parser)                                                      \
  EXPORTED Number watched_##name(const char* text) asm(#name);                                    \
  Number watched_##name(const char* text) {                                                       \
    return static_cast<Number>(parse(text, nullptr, CALLER, [&](char** end) { return parser; })); \
  }

// clang-format off
PARSING_INTEGERS(strtol) PARSING_INTEGERS(strtoul) PARSING_INTEGERS(strtoll) PARSING_INTEGERS(strtoull)
PARSING(float, strtof) PARSING(double, strtod) PARSING(long double, strtold)
PARSING_SIMPLY(int, atoi, std::strtol(text, end, 10))
PARSING_SIMPLY(long, atol, std::strtol(text, end, 10))
PARSING_SIMPLY(long, atoll, std::strtol(text, end, 10))
PARSING_SIMPLY(double, atof, std::strtod(text, end))
// clang-format on

// Without `_r`, each of these writes a buffer that all threads share.
#define DATING(name, size)                                                                  \
  WATCHED_AFTER(void*, name, (const void* from), (from), note_change(result, size, caller)) \
  WATCHED_AFTER(void*, name##_r, (const void* from, void* to), (from, to),                  \
                note_change(result, size, caller))

                        constexpr std::size_t date_text = 26;
DATING(localtime, sizeof(std::tm))
DATING(gmtime, sizeof(std::tm))
DATING(asctime, date_text)
DATING(ctime, date_text)
WATCHED_AFTER(std::size_t, strftime,
              (char* to, std::size_t size, const char* format, const std::tm* date),
              (to, size, format, date),
              (note_read(date, sizeof *date, caller),
               note_change(to, std::min(result + 1, size), caller)))

}  // namespace seriatim::runtime
