#include "civl/syntax/parser.hpp"

namespace seriatim::civl {

using Kind = Statement::Kind;

Statement* Parser::add(Statements& into, Kind kind, Span start) {
  return into.emplace_back(program_.new_statement({.kind = kind, .span = start}));
}

Statements Parser::block() {
  expect("{");
  Statements statements;
  while (!accept("}")) statement(statements);
  return statements;
}

Statements Parser::branch() {
  if (at("{") || !paper()) return block();
  Statements single;
  statement(single);
  return single;
}

void Parser::statement(Statements& into) {
  const Nested nested(*this);
  const Span start = peek().span;
  if (at("if")) return conditional(into);
  if (at("while")) return loop(into);
  if (at("var")) return declaration(into);
  if (paper() && accept(";")) return;
  if (paper() && at("{")) {
    add(into, Kind::block, start)->body = block();
    return;
  }
  if (at_name() && at(":", 1)) {
    add(into, Kind::label, start)->labels = {name()};
    expect(":");
    return;
  }
  if ((at("hide") || at("reveal")) && (at_name(1) || at("*", 1)))
    unsupported("`hide` and `reveal`");
  if ((at("push") || at("pop")) && at(";", 1)) unsupported("`push` and `pop`");
  if (at("free") && at("call", 1)) unsupported("free calls");
  if (at("par") && at_name(1)) {
    throw SyntaxError{start, "`par` is from an older Civl: a parallel call is `call A() | B();`"};
  }

  Statement* made = nullptr;
  if (at("assert") || at("assume")) {
    made = add(into, tokens_[next_++].text == "assert" ? Kind::assertion : Kind::assumption, start);
    made->clauses.push_back(clause(start));
  } else if (accept("yield")) {
    if (!paper()) throw SyntaxError{start, "a .bpl file yields by calling a yield invariant"};
    made = add(into, Kind::yield, start);
    if (!at(";")) made->clauses.push_back(clause(start));
  } else if (accept("havoc")) {
    made = add(into, Kind::havoc, start);
    made->targets = expressions();
  } else if (at("async") || at("call")) {
    made = add(into, Kind::call, start);
    made->is_async = accept("async");
    expect("call");
    do made->calls.push_back(call());
    while (!made->is_async && !paper() && accept("|"));
    if (paper() && at("|")) unsupported("in a .civl file, parallel calls");
  } else if (accept("break")) {
    made = add(into, Kind::exit_loop, start);
    if (!at(";")) made->labels = {name()};
  } else if (accept("return")) {
    made = add(into, Kind::exit, start);
    attributes();
    if (!at(";"))
      throw SyntaxError{peek().span, "`return` takes no value: assign the outputs first"};
  } else if (accept("goto")) {
    made = add(into, Kind::jump, start);
    attributes();
    made->labels = names();
  } else if (!paper() && accept("measure")) {
    made = add(into, Kind::measure, start);
    made->measures.push_back(measure(start));
  } else {
    return assignment(into);
  }
  made->span = from(start);
  expect(";");
}

void Parser::declaration(Statements& into) {
  const Span start = tokens_[next_++].span;
  Statement* declare = add(into, Kind::declare, start);
  declare->declared = variables(Variable::Kind::local);
  declare->span = from(start);
  if (paper() && accept(":=")) {
    Statement* assign = add(into, Kind::assign, start);
    for (const Variable* variable : declare->declared) {
      assign->targets.push_back(program_.new_expr(
          {.kind = Expr::Kind::variable, .span = variable->span, .text = variable->name}));
    }
    assign->values = expressions();
    assign->span = from(start);
  }
  expect(";");
}

void Parser::assignment(Statements& into) {
  if (!at_name()) expected("a statement");
  Statement* made = add(into, Kind::assign, peek().span);
  do made->targets.push_back(postfix());
  while (accept(","));
  if (made->targets.size() == 1 && made->targets[0]->kind == Expr::Kind::apply) {
    if (at(";")) throw SyntaxError{made->targets[0]->span, "a call starts with `call`"};
    made->kind = Kind::unpack;
  }
  expect(":=");
  attributes();
  made->values = expressions();
  made->span = from(made->span);
  expect(";");
}

Expr* Parser::guard() {
  expect("(");
  Expr* condition = accept("*") ? nullptr : expression();
  expect(")");
  return condition;
}

void Parser::conditional(Statements& into) {
  const Nested nested(*this);
  Statement* made = add(into, Kind::branch, tokens_[next_++].span);
  attributes();
  made->guard = guard();
  made->span = from(made->span);
  made->body = branch();
  if (!accept("else")) return;
  if (at("if")) {
    conditional(made->otherwise);
  } else {
    made->otherwise = branch();
  }
}

void Parser::loop(Statements& into) {
  Statement* made = add(into, Kind::loop, tokens_[next_++].span);
  made->guard = guard();
  made->span = from(made->span);
  while (true) {
    const Span start = peek().span;
    const bool free = at("invariant", 1) && accept("free");
    if (accept("invariant")) {
      made->clauses.push_back(clause(start, !paper()));
      made->clauses.back().free = free;
    } else if (!at(":=", 1) && accept("measure")) {
      made->measures.push_back(measure(start));
    } else {
      break;
    }
    expect(";");
  }
  made->body = branch();
}

Call Parser::call() {
  Call made{.attributes = attributes()};
  const Span start = peek().span;
  if (!at("(", 1)) {
    do made.results.push_back(postfix());
    while (accept(","));
    expect(":=");
  }
  made.name = name();
  expect("(");
  if (!at(")")) made.arguments = expressions();
  expect(")");
  made.span = from(start);
  return made;
}

Clause Parser::clause(Span start, bool may_call) {
  Clause made{.attributes = attributes()};
  if (may_call && accept("call")) {
    made.call = call();
  } else {
    made.condition = expression();
  }
  made.span = from(start);
  return made;
}

Measure Parser::measure(Span start) {
  Measure made{.attributes = attributes()};
  made.values = expressions();
  made.span = from(start);
  return made;
}

}  // namespace seriatim::civl
