#pragma once

#include "civl/syntax/lexer.hpp"
#include "civl/syntax/program.hpp"

namespace seriatim::civl {

// How deep expressions, types and statements may nest, and how long a chain of operators may be.
constexpr int deepest_nesting = 250;
constexpr int longest_chain = 2000;

// A recursive-descent parser for both notations. They differ in how procedures are declared, and in
// a few liberties that the paper takes with statements and quantifiers.
class Parser {
 public:
  Parser(Program& program, std::uint32_t source, Notation notation, Diagnostics& diagnostics);

  // Adds the source's declarations to the program, reporting errors and reading on after each.
  void parse();

 private:
  // Counts one level of nesting for as long as it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser);
    ~Nested() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  // parser.cpp: tokens and the small pieces.
  const Token& peek(std::size_t ahead = 0) const;
  bool at(std::string_view text, std::size_t ahead = 0) const;
  bool at_name(std::size_t ahead = 0) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);
  [[noreturn]] void expected(std::string_view what) const;
  [[noreturn]] void unsupported(std::string_view feature) const;
  Span from(Span start) const { return start.through(tokens_[next_ - 1].span); }
  void skip_to_next_declaration(std::size_t failed_start);
  bool paper() const { return notation_ == Notation::paper; }
  Name name();
  std::vector<Name> names();
  std::vector<Name> type_parameters();
  TypeSyntax type();
  TypeSyntax type_argument();
  bool at_attribute() const { return at("{") && at(":", 1); }
  void attribute(Attributes& into);
  Attributes attributes();
  Linearity linearity(const Attributes& attributes);
  std::vector<Variable*> variables(Variable::Kind kind);
  std::vector<Variable*> parameters(Variable::Kind kind);

  // parse_expression.cpp
  Expr* node(Expr::Kind kind, Span start, std::vector<Expr*> operands, std::string text = {});
  Expr* binary(Operator op, Expr* left, Expr* right);
  Expr* expression();
  std::vector<Expr*> expressions();
  Expr* implication();
  Expr* logical();
  Expr* conjunction();
  Expr* comparison();
  Expr* sum();
  Expr* product();
  Expr* test();
  Expr* unary();
  Expr* postfix();
  Expr* atom();
  Expr* binder();
  Expr* let();

  // parse_statement.cpp
  Statement* add(Statements& into, Statement::Kind kind, Span start);
  Statements block();
  Statements branch();
  void statement(Statements& into);
  void declaration(Statements& into);
  void assignment(Statements& into);
  void conditional(Statements& into);
  void loop(Statements& into);
  Expr* guard();
  Call call();
  Clause clause(Span start, bool may_call = false);
  Measure measure(Span start);

  // parse_declaration.cpp
  void top_level();
  void type_declaration();
  void datatype();
  void global(Variable::Kind kind);
  void function();
  void axiom();
  void attached_axioms();
  std::optional<Mover> mover();
  Procedure& signature(Procedure::Kind kind);
  void invariant(bool is_global);
  void procedure(Procedure::Kind kind, std::optional<Mover> mover, bool is_pure);
  bool specification(Procedure& procedure);
  void refinement(Procedure& procedure);
  void bracketed_action(Procedure& procedure, Mover mover, Span start);
  Procedure& action_in(Procedure& procedure, Mover mover, Span where);
  void body(Procedure& procedure);

  Program& program_;
  std::uint32_t source_;
  Notation notation_;
  Diagnostics& diagnostics_;
  bool in_library_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace seriatim::civl
