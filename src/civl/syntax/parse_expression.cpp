#include <fmt/core.h>

#include "civl/syntax/parser.hpp"

namespace seriatim::civl {
namespace {

using Kind = Expr::Kind;
using Spelling = std::pair<std::string_view, Operator>;

constexpr Spelling comparisons[] = {{"==", Operator::equal},  {"!=", Operator::unequal},
                                    {"<", Operator::less},    {"<=", Operator::at_most},
                                    {">", Operator::greater}, {">=", Operator::at_least}};
constexpr Spelling sums[] = {{"+", Operator::add}, {"-", Operator::subtract}};
constexpr Spelling products[] = {{"*", Operator::multiply},
                                 {"div", Operator::divide},
                                 {"mod", Operator::modulo},
                                 {"/", Operator::real_divide}};

template <std::size_t size>
const Spelling* spelled(const Spelling (&table)[size], const Token& token) {
  const Spelling* found = std::ranges::find(table, token.text, &Spelling::first);
  return found == std::end(table) || token.kind == Token::Kind::string ? nullptr : found;
}

std::string without_leading_zeros(std::string_view digits) {
  return std::string(digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1)));
}

// "1.5e-3" becomes "0.0015".
std::string plain_decimal(const Token& token) {
  const std::size_t e = std::min(token.text.find('e'), token.text.size());
  if (token.text.size() - e > 5) throw SyntaxError{token.span, "this exponent is too large"};
  std::string digits(token.text.substr(0, e));
  const std::size_t dot = std::min(digits.find('.'), digits.size());
  digits.erase(dot, 1);
  const int exponent = e < token.text.size() ? std::stoi(std::string(token.text.substr(e + 1))) : 0;
  const std::string padding(std::abs(exponent) + 1, '0');
  digits = padding + digits + padding;
  const std::size_t point = padding.size() + dot + exponent;
  const std::size_t last = digits.find_last_not_of('0');
  const std::size_t decimals = last == std::string::npos || last < point ? 1 : last - point + 1;
  return without_leading_zeros(digits.substr(0, point)) + '.' + digits.substr(point, decimals);
}

}  // namespace

Expr* Parser::node(Kind kind, Span start, std::vector<Expr*> operands, std::string text) {
  Expr expr{
      .kind = kind, .span = from(start), .text = std::move(text), .operands = std::move(operands)};
  for (const Expr* operand : expr.operands)
    expr.height = std::max(expr.height, operand->height + 1);
  if (expr.height > longest_chain) {
    throw SyntaxError{start, fmt::format("this chains more than {} operators", longest_chain)};
  }
  return program_.new_expr(std::move(expr));
}

Expr* Parser::binary(Operator op, Expr* left, Expr* right) {
  Expr* result = node(Kind::binary, left->span, {left, right});
  result->op = op;
  return result;
}

std::vector<Expr*> Parser::expressions() {
  std::vector<Expr*> all;
  do all.push_back(expression());
  while (accept(","));
  return all;
}

Expr* Parser::expression() {
  Expr* left = implication();
  while (accept("<==>")) left = binary(Operator::iff, left, implication());
  return left;
}

Expr* Parser::implication() {
  const Nested nested(*this);
  Expr* left = logical();
  if (accept("==>")) return binary(Operator::implies, left, implication());
  while (accept("<==")) {
    const Span start = left->span;
    left = binary(Operator::implies, logical(), left);
    left->span = from(start);
  }
  return left;
}

Expr* Parser::logical() {
  Expr* left = conjunction();
  while (accept("||")) left = binary(Operator::disjunction, left, conjunction());
  return left;
}

// Boogie gives && and || one precedence, and refuses to mix them.
Expr* Parser::conjunction() {
  const bool follows_or = tokens_[next_ - 1].text == "||";
  Expr* left = comparison();
  while (accept("&&")) {
    left = binary(Operator::conjunction, left, comparison());
    if (!paper() && (follows_or || at("||"))) {
      throw SyntaxError{left->span, "`&&` and `||` need parentheses when they are mixed"};
    }
  }
  return left;
}

Expr* Parser::comparison() {
  Expr* left = sum();
  if (const Spelling* found = spelled(comparisons, peek())) {
    ++next_;
    left = binary(found->second, left, sum());
  }
  if (spelled(comparisons, peek())) {
    throw SyntaxError{peek().span, "comparisons do not chain: write `a < b && b < c`"};
  }
  return left;
}

Expr* Parser::sum() {
  Expr* left = product();
  while (const Spelling* found = spelled(sums, peek())) {
    ++next_;
    left = binary(found->second, left, product());
  }
  if (at("++")) unsupported("bit-vectors and `++`");
  return left;
}

Expr* Parser::product() {
  Expr* left = test();
  while (const Spelling* found = spelled(products, peek())) {
    ++next_;
    left = binary(found->second, left, test());
  }
  if (at("**")) unsupported("powers");
  if (at("%")) throw SyntaxError{peek().span, "the remainder is written `mod`"};
  return left;
}

Expr* Parser::test() {
  Expr* operand = unary();
  if (!accept("is")) return operand;
  const Name constructor = name();
  return node(Kind::is, operand->span, {operand}, constructor.text);
}

Expr* Parser::unary() {
  const Span start = peek().span;
  if (at("!") || at("-")) {
    const Nested nested(*this);
    const Kind kind = tokens_[next_++].text == "!" ? Kind::negation : Kind::minus;
    return node(kind, start, {unary()});
  }
  Expr* operand = postfix();
  while (accept(":")) {
    if (peek().kind == Token::Kind::integer) unsupported("bit-vector ranges");
    TypeSyntax written = type();
    operand = node(Kind::coercion, start, {operand});
    operand->written_type = std::move(written);
  }
  return operand;
}

Expr* Parser::postfix() {
  const Span start = peek().span;
  Expr* result = atom();
  while (true) {
    if (accept("[")) {
      std::vector<Expr*> operands = expressions();
      operands.insert(operands.begin(), result);
      const bool updates = accept(":=");
      if (updates) operands.push_back(expression());
      expect("]");
      result = node(updates ? Kind::update : Kind::select, start, std::move(operands));
    } else if (!accept("->")) {
      return result;
    } else if (accept("(")) {
      const Name field = name();
      expect(":=");
      Expr* value = expression();
      expect(")");
      result = node(Kind::field_update, start, {result, value}, field.text);
    } else {
      const Name field = name();
      result = node(Kind::field, start, {result}, field.text);
    }
  }
}

Expr* Parser::atom() {
  const Token& token = peek();
  const Span start = token.span;
  const auto at_binder = [&] { return at("forall") || at("exists") || at("lambda"); };
  if (token.kind == Token::Kind::string) unsupported("strings");
  if (at("|") && at("{", 1)) unsupported("code expressions");
  if (token.kind == Token::Kind::integer || token.kind == Token::Kind::real) {
    ++next_;
    if (token.kind == Token::Kind::real) return node(Kind::real, start, {}, plain_decimal(token));
    return node(Kind::integer, start, {}, without_leading_zeros(token.text));
  }
  if (accept("true") || accept("false"))
    return node(Kind::boolean, start, {}, std::string(token.text));
  if (accept("(")) {
    Expr* inner = at_binder() ? binder() : at("var") ? let() : expression();
    expect(")");
    inner->span = from(start);
    return inner;
  }
  if (accept("old") || accept("int") || accept("real")) {
    expect("(");
    Expr* operand = expression();
    expect(")");
    const Kind cast = token.text == "int" ? Kind::to_int : Kind::to_real;
    return node(token.text == "old" ? Kind::old : cast, start, {operand});
  }
  if (accept("if")) {
    Expr* condition = expression();
    expect("then");
    Expr* consequence = expression();
    expect("else");
    return node(Kind::conditional, start, {condition, consequence, expression()});
  }
  if (paper() && at_binder()) return binder();
  if (!at_name()) expected("an expression");
  const Name used = name();
  if (!accept("(")) return node(Kind::variable, start, {}, used.text);
  std::vector<Expr*> arguments = at(")") ? std::vector<Expr*>{} : expressions();
  expect(")");
  return node(Kind::apply, start, std::move(arguments), used.text);
}

Expr* Parser::binder() {
  const Nested nested(*this);
  const Token& word = tokens_[next_++];
  std::vector<Name> parameters = type_parameters();
  std::vector<Variable*> bound;
  if (parameters.empty() || !at("::")) bound = variables(Variable::Kind::bound);
  expect("::");
  Attributes written;
  std::vector<std::vector<Expr*>> triggers;
  while (at("{")) {
    if (at_attribute()) {
      attribute(written);
    } else {
      ++next_;
      triggers.push_back(expressions());
      expect("}");
    }
  }
  const Kind quantifier = word.text == "forall" ? Kind::forall : Kind::exists;
  Expr* result = node(word.text == "lambda" ? Kind::lambda : quantifier, word.span, {expression()});
  result->type_parameters = std::move(parameters);
  result->bound = std::move(bound);
  result->attributes = std::move(written);
  result->triggers = std::move(triggers);
  return result;
}

Expr* Parser::let() {
  const Span start = tokens_[next_++].span;
  std::vector<Variable*> bound;
  do {
    attributes();
    const Name each = name();
    bound.push_back(program_.new_variable(
        {.kind = Variable::Kind::bound, .name = each.text, .span = each.span}));
  } while (accept(","));
  expect(":=");
  std::vector<Expr*> operands = expressions();
  if (operands.size() != bound.size()) throw SyntaxError{from(start), "each name needs one value"};
  expect(";");
  attributes();
  operands.push_back(expression());
  Expr* result = node(Kind::let, start, std::move(operands));
  result->bound = std::move(bound);
  return result;
}

}  // namespace seriatim::civl
