#include <fmt/core.h>

#include "civl/syntax/parser.hpp"

namespace seriatim::civl {

using Kind = Procedure::Kind;

void Parser::top_level() {
  if (accept("type")) return type_declaration();
  if (accept("datatype")) return datatype();
  if (accept("var")) return global(Variable::Kind::global);
  if (accept("const")) return global(Variable::Kind::constant);
  if (accept("function")) return function();
  if (at("axiom")) return axiom();
  if (at("revealed") || at("hideable")) unsupported("hidden and revealed declarations");
  if (accept("implementation")) {
    program_.implementations.push_back(&signature(paper() ? Kind::concurrent : Kind::sequential));
    program_.procedures.pop_back();
    return body(*program_.implementations.back());
  }
  if (paper()) {
    if (at("invariant")) {
      program_.invariants.push_back(clause(tokens_[next_++].span));
      return expect(";");
    }
    if (accept("procedure")) return procedure(Kind::concurrent, std::nullopt, false);
    if (at("yield") || at("action") || at("action", 1)) {
      throw SyntaxError{peek().span, "this is Boogie's notation, which is read from a .bpl file"};
    }
    expected("a declaration");
  }
  if (accept("invariant")) return invariant(true);
  if (accept("yield")) {
    if (accept("invariant")) return invariant(false);
    const std::optional<Mover> declared = mover();
    expect("procedure");
    return procedure(Kind::concurrent, declared, false);
  }
  const bool is_pure = accept("pure");
  if (accept("procedure")) return procedure(Kind::sequential, std::nullopt, is_pure);
  const Mover declared = is_pure ? Mover::both : mover().value_or(Mover::none);
  if (!accept("action")) expected("a declaration");
  procedure(Kind::action, declared, is_pure);
}

void Parser::type_declaration() {
  const Attributes written = attributes();
  do {
    TypeDeclaration declared{.name = name(), .attributes = written, .from_library = in_library_};
    while (at_name()) declared.parameters.push_back(name());
    if (accept("=")) declared.synonym = type();
    program_.type_declarations.push_back(&program_.type_storage.emplace_back(std::move(declared)));
  } while (accept(","));
  expect(";");
}

void Parser::datatype() {
  TypeDeclaration& declared = program_.type_storage.emplace_back();
  declared.attributes = attributes();
  declared.name = name();
  declared.parameters = type_parameters();
  declared.from_library = in_library_;
  program_.type_declarations.push_back(&declared);
  expect("{");
  do {
    Function constructor{.name = name(),
                         .type_parameters = declared.parameters,
                         .constructs = &declared,
                         .from_library = in_library_};
    constructor.parameters = parameters(Variable::Kind::field);
    declared.constructors.push_back(
        &program_.function_storage.emplace_back(std::move(constructor)));
    program_.functions.push_back(declared.constructors.back());
  } while (accept(","));
  expect("}");
  if (paper()) accept(";");
}

void Parser::global(Variable::Kind kind) {
  const std::vector<Variable*> declared = variables(kind);
  if (paper() && accept(":=")) {
    const Span start = peek().span;
    const std::vector<Expr*> values = expressions();
    if (values.size() != declared.size())
      throw SyntaxError{from(start), "each name needs one value"};
    for (std::size_t i = 0; i < values.size(); ++i) declared[i]->initialiser = values[i];
  }
  std::vector<Variable*>& all =
      kind == Variable::Kind::global ? program_.globals : program_.constants;
  all.insert(all.end(), declared.begin(), declared.end());
  if (at("uses")) return attached_axioms();
  expect(";");
}

void Parser::function() {
  Function& declared = program_.function_storage.emplace_back();
  declared.attributes = attributes();
  declared.name = name();
  declared.type_parameters = type_parameters();
  declared.from_library = in_library_;
  // A parameter may be a bare type, and in `a, b: T` both are names.
  const auto parameter = [&] {
    Variable made{.kind = Variable::Kind::bound, .attributes = attributes()};
    made.span = peek().span;
    if (at(":", 1)) {
      made.name = name().text;
      expect(":");
    }
    made.written_type = type();
    return program_.new_variable(std::move(made));
  };
  expect("(");
  while (!accept(")")) {
    if (!declared.parameters.empty()) expect(",");
    declared.parameters.push_back(parameter());
  }
  for (std::size_t i = declared.parameters.size(); i-- > 1;) {
    Variable& before = *declared.parameters[i - 1];
    if (declared.parameters[i]->name.empty() || !before.name.empty()) continue;
    if (!before.written_type->arguments.empty()) throw SyntaxError{before.span, "expected a name"};
    before.name = before.written_type->name;
    before.written_type = declared.parameters[i]->written_type;
  }
  if (accept("returns")) {
    expect("(");
    declared.written_result = parameter()->written_type;
    expect(")");
  } else {
    expect(":");
    declared.written_result = type();
  }
  program_.functions.push_back(&declared);
  if (accept("{")) {
    declared.body = expression();
    expect("}");
  }
  if (at("uses")) return attached_axioms();
  if (!declared.body) expect(";");
}

void Parser::axiom() {
  const Span start = peek().span;
  expect("axiom");
  program_.axioms.push_back({clause(start), in_library_});
  expect(";");
}

void Parser::attached_axioms() {
  expect("uses");
  expect("{");
  while (!accept("}")) axiom();
}

std::optional<Mover> Parser::mover() {
  if (accept("atomic")) return Mover::none;
  if (accept("right")) return Mover::right;
  if (accept("left")) return Mover::left;
  if (accept("both")) return Mover::both;
  return std::nullopt;
}

Procedure& Parser::signature(Kind kind) {
  Procedure declared{.kind = kind, .attributes = attributes(), .from_library = in_library_};
  declared.name = name();
  if (kind == Kind::sequential) declared.type_parameters = type_parameters();
  declared.inputs = parameters(Variable::Kind::input);
  if (kind != Kind::invariant && accept("returns")) {
    declared.outputs = parameters(Variable::Kind::output);
  }
  return *program_.procedures.emplace_back(
      &program_.procedure_storage.emplace_back(std::move(declared)));
}

void Parser::invariant(bool is_global) {
  Procedure& declared = signature(Kind::invariant);
  declared.is_global_invariant = is_global;
  expect(";");
  while (at("preserves")) {
    declared.requirements.push_back(clause(tokens_[next_++].span));
    expect(";");
  }
}

void Parser::procedure(Kind kind, std::optional<Mover> mover, bool is_pure) {
  Procedure& declared = signature(kind);
  declared.mover = mover;
  declared.is_pure = is_pure;
  const bool closed = accept(";");
  bool specified = false;
  while (specification(declared)) specified = true;
  if (paper() ? at("{") : !closed) return body(declared);
  if (!closed && !specified) expected("`;`, a specification or a body");
}

bool Parser::specification(Procedure& procedure) {
  const Span start = peek().span;
  const bool may_call = !paper() && procedure.kind != Kind::sequential;
  const bool is_action = procedure.kind == Kind::action;
  const bool free = procedure.kind == Kind::sequential && accept("free");
  std::vector<Clause>* clauses = nullptr;
  if (accept("requires")) {
    clauses = &procedure.requirements;
  } else if (!is_action && accept("ensures")) {
    clauses = &procedure.guarantees;
  } else if (procedure.kind == Kind::concurrent && accept("preserves")) {
    clauses = &procedure.preserved;
  } else if (is_action && accept("asserts")) {
    clauses = &procedure.gate;
  } else if (free) {
    expected("`requires` or `ensures`");
  } else if (!is_action && accept("measure")) {
    procedure.measures.push_back(measure(start));
  } else if (accept("modifies")) {
    if (!procedure.modifies) procedure.modifies.emplace();
    if (!at(";")) {
      for (Expr* variable : expressions()) procedure.modifies->push_back(variable);
    }
  } else if (may_call && accept("refines")) {
    refinement(procedure);
    return true;
  } else if (const std::optional<Mover> declared = paper() ? mover() : std::nullopt) {
    bracketed_action(procedure, *declared, start);
    return true;
  } else {
    return false;
  }
  if (clauses) {
    clauses->push_back(clause(start, may_call && clauses != &procedure.gate));
    clauses->back().free = free;
  }
  expect(";");
  return true;
}

Procedure& Parser::action_in(Procedure& procedure, Mover mover, Span where) {
  if (procedure.action || procedure.refines) {
    throw SyntaxError{where, fmt::format("`{}` already has an action", procedure.name.text)};
  }
  Procedure action{.kind = Kind::action,
                   .name = {procedure.name.text, where},
                   .inputs = procedure.inputs,
                   .outputs = procedure.outputs,
                   .mover = mover,
                   .written_in = &procedure,
                   .has_body = true};
  const auto hidden = [](const Variable* variable) { return variable->attributes.has("hide"); };
  std::erase_if(action.inputs, hidden);
  std::erase_if(action.outputs, hidden);
  procedure.action = &program_.procedure_storage.emplace_back(std::move(action));
  return *program_.procedures.emplace_back(procedure.action);
}

void Parser::refinement(Procedure& procedure) {
  attributes();
  if (at(";", 1) || procedure.kind == Kind::action) {
    if (procedure.action || procedure.refines) expected("only one `refines`");
    procedure.refines = name();
    return expect(";");
  }
  const Mover declared = mover().value_or(Mover::none);
  const Span where = peek().span;
  expect("action");
  Procedure& action = action_in(procedure, declared, where);
  action.attributes = attributes();
  if (const Name given = name(); given.text != "_") {
    action.name.text = given.text;
    action.written_in = nullptr;
  }
  body(action);
}

void Parser::bracketed_action(Procedure& procedure, Mover mover, Span start) {
  Procedure& action = action_in(procedure, mover, start);
  expect("[");
  if (accept("...")) {
    diagnostics_
        .error("elision", tokens_[next_ - 1].span,
               fmt::format("the action of `{}` is left out", procedure.name.text))
        .label = "write the statements that it performs in one step";
  }
  while (!accept("]")) statement(action.body);
  action.closing_brace = tokens_[next_ - 1].span;
  accept(";");
}

void Parser::body(Procedure& procedure) {
  procedure.body = block();
  procedure.has_body = true;
  procedure.closing_brace = tokens_[next_ - 1].span;
}

}  // namespace seriatim::civl
