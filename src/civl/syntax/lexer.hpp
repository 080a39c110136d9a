#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "civl/syntax/source.hpp"

namespace seriatim::civl {

struct Token {
  enum class Kind { word, integer, real, string, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;  // A symbol is in its ASCII spelling; a string has lost its quotes.
  Span span;
};

struct SyntaxError {
  Span where;
  std::string message;
};

// The tokens point into the source, and the last is `end`. Throws SyntaxError.
std::vector<Token> tokenize(const Sources& sources, std::uint32_t source);

}  // namespace seriatim::civl
