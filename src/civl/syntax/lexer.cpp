#include "civl/syntax/lexer.hpp"

#include <utility>

namespace seriatim::civl {
namespace {

// Longer spellings come before their prefixes.
constexpr std::string_view symbols[] = {"(",   ")",   ";",  ",",  "[",  "]",  "{",  "}",  "<==>",
                                        "==>", "<==", ":=", "::", "==", "!=", "<=", ">=", "&&",
                                        "||",  "->",  "++", "**", ":",  "<",  ">",  "=",  "!",
                                        "+",   "-",   "*",  "/",  "|",  "%"};

constexpr std::pair<std::string_view, std::string_view> mathematical[] = {
    {"⇔", "<==>"},   {"⇒", "==>"},    {"⇐", "<=="},   {"∧", "&&"}, {"∨", "||"},
    {"≠", "!="},     {"≤", "<="},     {"≥", ">="},    {"¬", "!"},  {"•", "::"},
    {"∀", "forall"}, {"∃", "exists"}, {"λ", "lambda"}};

bool is_digit(char c) { return '0' <= c && c <= '9'; }

bool starts_word(char c) {
  return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') ||
         std::string_view("'~#$^_.?`").find(c) != std::string_view::npos;
}

class Lexer {
 public:
  Lexer(std::string_view text, std::uint32_t source) : text_(text), source_(source) {}

  Token next() {
    skip_blanks();
    start_ = at_;
    if (at_ == text_.size()) return token(Token::Kind::end);
    if (starts_word(peek()) || (peek() == '\\' && starts_word(peek(1)))) {
      ++at_;
      while (starts_word(peek()) || is_digit(peek())) ++at_;
      return token(Token::Kind::word);
    }
    if (is_digit(peek())) return number();
    if (peek() == '"') return string();
    for (std::string_view symbol : symbols) {
      if (take(symbol)) return token(Token::Kind::symbol);
    }
    for (auto [sign, spelling] : mathematical) {
      if (take(sign)) {
        return {starts_word(spelling[0]) ? Token::Kind::word : Token::Kind::symbol, spelling,
                span()};
      }
    }
    ++at_;
    const bool binary = text_.find('\0') != std::string_view::npos;
    throw SyntaxError{span(),
                      binary ? "this is not UTF-8 text" : "this character has no meaning here"};
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  bool take(std::string_view prefix) {
    if (peek() != prefix[0] || !text_.substr(at_).starts_with(prefix)) return false;
    at_ += static_cast<std::uint32_t>(prefix.size());
    return true;
  }

  Span span() const { return {source_, start_, at_}; }
  Token token(Token::Kind kind) const { return {kind, text_.substr(start_, at_ - start_), span()}; }

  void skip_blanks() {
    while (true) {
      if (peek() == ' ' || ('\t' <= peek() && peek() <= '\r')) {
        ++at_;
      } else if (take("//")) {
        while (at_ < text_.size() && peek() != '\n' && peek() != '\r') ++at_;
      } else if (take("/*")) {
        skip_comment();
      } else if (!take("\u00A0")) {
        return;
      }
    }
  }

  void skip_comment() {
    const Span opening{source_, at_ - 2, at_};
    for (int depth = 1; depth > 0;) {
      if (at_ == text_.size()) throw SyntaxError{opening, "this comment is never closed"};
      if (take("/*")) {
        ++depth;
      } else if (take("*/")) {
        --depth;
      } else {
        ++at_;
      }
    }
  }

  void skip_digits() {
    while (is_digit(peek())) ++at_;
  }

  Token number() {
    Token::Kind kind = Token::Kind::integer;
    skip_digits();
    if (peek() == '.' && is_digit(peek(1))) {
      ++at_;
      skip_digits();
      kind = Token::Kind::real;
    }
    if (peek() == 'e' && (is_digit(peek(1)) || (peek(1) == '-' && is_digit(peek(2))))) {
      at_ += 2;
      skip_digits();
      kind = Token::Kind::real;
    }
    if (take("bv") || take("x")) {
      throw SyntaxError{span(),
                        "bit-vector, hexadecimal and floating-point literals are not supported"};
    }
    return token(kind);
  }

  Token string() {
    for (++at_; peek() != '"'; ++at_) {
      if (at_ >= text_.size() || peek() == '\n') {
        throw SyntaxError{{source_, start_, start_ + 1}, "this string is never closed"};
      }
      if (peek() == '\\' && peek(1) == '"') ++at_;
    }
    ++at_;
    return {Token::Kind::string, text_.substr(start_ + 1, at_ - start_ - 2), span()};
  }

  std::string_view text_;
  std::uint32_t source_;
  std::uint32_t start_ = 0;
  std::uint32_t at_ = 0;
};

}  // namespace

std::vector<Token> tokenize(const Sources& sources, std::uint32_t source) {
  Lexer lexer(sources[source].text, source);
  std::vector<Token> tokens;
  do {
    tokens.push_back(lexer.next());
  } while (tokens.back().kind != Token::Kind::end);
  return tokens;
}

}  // namespace seriatim::civl
