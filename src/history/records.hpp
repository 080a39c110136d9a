#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "history/source.hpp"

namespace seriatim::history {

// Finds the maps of a JSON or EDN history, whether they stand alone or in one outer list, and
// however they are spread over lines. Comments and lines of plain prose between them are skipped.
class Records {
 public:
  explicit Records(Source& source) : source_(source) {}

  // Moves to the next map's opening brace. False at the end of the input.
  bool find_next();
  // The rest of the line, if it is short and could be the whole map: the cheap guess.
  std::string_view guess() const;
  // The map, found by counting braces.
  std::string_view measure();
  void consume_guess(std::string_view map) { source_.consume(map.size(), 0); }
  void consume(std::string_view map);

 private:
  void skip_other_text();

  Source& source_;
  std::uint32_t list_line_ = 0;  // Where the outer list opened, until it closes.
};

// Lower case, without the colon of a keyword that was written as a string.
std::string plain_name(std::string_view name);

[[noreturn]] void reject_empty();

// Throws if the line cannot be text.
void reject_binary(std::string_view line, std::uint32_t number);

}  // namespace seriatim::history
