#include "civl/syntax/parser.hpp"

#include <fmt/core.h>

namespace seriatim::civl {
namespace {

constexpr std::string_view keywords[] = {
    "assert",   "assume", "async",     "axiom",   "bool",      "break",  "call",    "const",
    "datatype", "div",    "else",      "ensures", "exists",    "false",  "forall",  "function",
    "goto",     "havoc",  "if",        "int",     "invariant", "is",     "lambda",  "mod",
    "modifies", "old",    "procedure", "real",    "requires",  "return", "returns", "then",
    "true",     "type",   "var",       "while",   "yield",     "uses",   "where"};

constexpr std::string_view declaration_starts[] = {
    "action", "atomic",    "axiom", "both",  "const", "datatype", "function", "implementation",
    "left",   "procedure", "pure",  "right", "type",  "var",      "yield"};

}  // namespace

Parser::Parser(Program& program, std::uint32_t source, Notation notation, Diagnostics& diagnostics)
    : program_(program),
      source_(source),
      notation_(notation),
      diagnostics_(diagnostics),
      in_library_(program.sources[source].is_library) {}

Parser::Nested::Nested(Parser& parser) : parser_(parser) {
  if (parser.depth_ == deepest_nesting) {
    throw SyntaxError{parser.peek().span,
                      fmt::format("this is nested more than {} levels deep", deepest_nesting)};
  }
  ++parser.depth_;
}

void Parser::parse() {
  try {
    tokens_ = tokenize(program_.sources, source_);
  } catch (const SyntaxError& error) {
    diagnostics_.error("syntax", error.where, error.message);
    return;
  }
  while (peek().kind != Token::Kind::end) {
    const std::size_t start = next_;
    try {
      top_level();
    } catch (const SyntaxError& error) {
      diagnostics_.error("syntax", error.where, error.message);
      skip_to_next_declaration(start);
    }
  }
}

// Brackets may be unbalanced by now, so a declaration is known by a keyword that starts a line.
void Parser::skip_to_next_declaration(std::size_t failed_start) {
  const std::string& text = program_.sources[source_].text;
  for (next_ = std::max(next_, failed_start + 1); peek().kind != Token::Kind::end; ++next_) {
    const bool is_action_clause = paper() && at("[", 1);
    if (text[peek().span.begin - 1] == '\n' && !is_action_clause &&
        std::ranges::count(declaration_starts, peek().text) > 0) {
      return;
    }
  }
}

const Token& Parser::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

bool Parser::at(std::string_view text, std::size_t ahead) const {
  return peek(ahead).text == text && peek(ahead).kind != Token::Kind::string;
}

bool Parser::at_name(std::size_t ahead) const {
  return peek(ahead).kind == Token::Kind::word &&
         std::ranges::find(keywords, peek(ahead).text) == std::end(keywords);
}

bool Parser::accept(std::string_view text) {
  if (!at(text)) return false;
  ++next_;
  return true;
}

void Parser::expect(std::string_view text) {
  if (accept(text)) return;
  if (text == ";") throw SyntaxError{tokens_[next_ - 1].span, "expected `;` after this"};
  expected(fmt::format("`{}`", text));
}

void Parser::expected(std::string_view what) const {
  if (peek().kind == Token::Kind::end && next_ > 0) {
    throw SyntaxError{tokens_[next_ - 1].span, fmt::format("expected {}, but the file ends", what)};
  }
  throw SyntaxError{peek().span, fmt::format("expected {}, but found `{}`", what,
                                             program_.sources.quote(peek().span))};
}

void Parser::unsupported(std::string_view feature) const {
  throw SyntaxError{peek().span, fmt::format("{} are not supported", feature)};
}

Name Parser::name() {
  if (!at_name()) expected("a name");
  const Token& token = tokens_[next_++];
  return {std::string(token.text.substr(token.text.starts_with('\\') ? 1 : 0)), token.span};
}

std::vector<Name> Parser::names() {
  std::vector<Name> all;
  do all.push_back(name());
  while (accept(","));
  return all;
}

std::vector<Name> Parser::type_parameters() {
  if (!accept("<")) return {};
  std::vector<Name> parameters = names();
  expect(">");
  return parameters;
}

TypeSyntax Parser::type() {
  const bool takes_arguments = at_name();
  TypeSyntax result = type_argument();
  while (takes_arguments &&
         (at_name() || at("(") || at("[") || at("int") || at("bool") || at("real"))) {
    result.arguments.push_back(type_argument());
  }
  result.span = from(result.span);
  return result;
}

TypeSyntax Parser::type_argument() {
  const Nested nested(*this);
  TypeSyntax result{.span = peek().span};
  if (at("<")) unsupported("polymorphic map types");
  if (accept("(")) {
    result = type();
    expect(")");
  } else if (accept("[")) {
    do result.arguments.push_back(type());
    while (accept(","));
    expect("]");
    result.arguments.push_back(type());
  } else if (at("int") || at("bool") || at("real")) {
    result.name = tokens_[next_++].text;
  } else {
    if (!at_name()) expected("a type");
    result.name = name().text;
  }
  return result;
}

void Parser::attribute(Attributes& into) {
  Attribute attribute{.span = peek().span};
  next_ += 2;
  if (peek().kind != Token::Kind::word) expected("the name of an attribute");
  attribute.name = tokens_[next_++].text;
  while (!accept("}")) {
    if (!attribute.labels.empty() || !attribute.values.empty()) expect(",");
    if (peek().kind == Token::Kind::string) {
      attribute.labels.emplace_back(tokens_[next_++].text);
    } else {
      attribute.values.push_back(expression());
    }
  }
  attribute.span = from(attribute.span);
  if (paper() && attribute.name != "pool" && attribute.name != "add_to_pool" &&
      attribute.name != "inline") {
    throw SyntaxError{attribute.span, attribute.name == "layer"
                                          ? "layers are inferred in a .civl file"
                                          : "this attribute has no meaning in a .civl file"};
  }
  if (attribute.name == "layer") {
    for (const Expr* value : attribute.values) {
      if (value->kind != Expr::Kind::integer || value->text.size() > 9) {
        throw SyntaxError{value->span, "a layer is a number of at most nine digits"};
      }
      into.layers.push_back(std::stoi(value->text));
    }
    std::ranges::sort(into.layers);
    into.layers.erase(std::unique(into.layers.begin(), into.layers.end()), into.layers.end());
  }
  const bool switched_off = attribute.values.size() == 1 && attribute.labels.empty() &&
                            attribute.values[0]->kind == Expr::Kind::boolean &&
                            attribute.values[0]->text == "false";
  if (!switched_off) into.all.push_back(std::move(attribute));
}

Attributes Parser::attributes() {
  Attributes all;
  while (at_attribute()) attribute(all);
  return all;
}

Linearity Parser::linearity(const Attributes& attributes) {
  constexpr std::pair<std::string_view, Linearity> kinds[] = {
      {"linear", Linearity::linear},
      {"linear_in", Linearity::linear_in},
      {"linear_out", Linearity::linear_out}};
  for (auto [word, kind] : kinds) {
    if (attributes.has(word) || (paper() && at_name(1) && accept(word))) return kind;
  }
  return Linearity::ordinary;
}

// a, b: T, c: U. Attributes written first cover a whole `var`, but only one group of parameters.
std::vector<Variable*> Parser::variables(Variable::Kind kind) {
  using Kind = Variable::Kind;
  const bool shares_attributes =
      kind == Kind::global || kind == Kind::local || kind == Kind::constant;
  std::vector<Variable*> all;
  Variable shape{.kind = kind};
  do {
    if (all.empty() || !shares_attributes) shape.attributes = attributes();
    if (all.empty() && kind == Kind::constant) shape.unique = at_name(1) && accept("unique");
    shape.linearity = linearity(shape.attributes);
    const std::vector<Name> group = names();
    shape.written_type.reset();
    if (at(":") || !paper() || (kind != Kind::bound && kind != Kind::local)) {
      expect(":");
      shape.written_type = type();
    }
    if (at("where")) unsupported("`where` clauses");
    for (const Name& each : group) {
      shape.name = each.text;
      shape.span = each.span;
      all.push_back(program_.new_variable(shape));
    }
  } while (accept(","));
  return all;
}

std::vector<Variable*> Parser::parameters(Variable::Kind kind) {
  expect("(");
  std::vector<Variable*> all = at(")") ? std::vector<Variable*>{} : variables(kind);
  expect(")");
  return all;
}

}  // namespace seriatim::civl
