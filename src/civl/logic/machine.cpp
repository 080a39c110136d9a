#include "civl/logic/machine.hpp"

#include <utility>

#include "civl/syntax/walk.hpp"

namespace seriatim::civl {

using Kind = Statement::Kind;

Values values_for(const std::vector<Variable*>& variables, const TermList& values) {
  Values bound;
  for (std::size_t i = 0; i < variables.size(); ++i) bound[variables[i]] = values[i];
  return bound;
}

TermList values_of(const std::vector<Variable*>& variables, const Values& values) {
  TermList found;
  for (const Variable* variable : variables) found.push_back(values.at(variable));
  return found;
}

State Machine::start(const Store& globals, Values locals) {
  return {.locals = std::move(locals),
          .globals = globals,
          .olds = {globals},
          .fragment = {.start = globals}};
}

Term Machine::choose(Term constant) { return choices_.emplace_back(constant); }

TermList Machine::fresh(const std::vector<Variable*>& variables, const TypeList& types) {
  TermList made;
  for (const Variable* variable : variables)
    made.push_back(choose(encoder.fresh(*variable, types)));
  return made;
}

Term Machine::condition(const Clause& clause, const State& context, State& into) {
  into.facts = paths.add(into.facts, encoder.hints(clause.attributes, context.scope()));
  return value(*clause.condition, context);
}

void Machine::set(State& state, const Variable* variable, Term value, Span step) {
  if (!variable->is_global()) {
    state.locals[variable] = value;
    return;
  }
  state.globals.set(variable, value);
  state.fragment.writes.push_back({step, variable, state.decisions});
}

void Machine::havoc(State& state, const Variable* variable, Span step) {
  set(state, variable, choose(encoder.fresh(*variable, state.types)), step);
}

void Machine::assign(State& state, const State& before, const Expr& target, Term value, Span step) {
  if (target.kind == Expr::Kind::variable) return set(state, target.variable, value, step);
  const Expr& whole = *target.operands[0];
  TermList parts = encoder.encode(target.operands, before.scope());
  parts.push_back(value);
  const Term updated = target.kind == Expr::Kind::select
                           ? terms.store(std::move(parts))
                           : encoder.with_field(encoder.type_of(whole, before.scope()), parts[0],
                                                target.text, value);
  assign(state, before, whole, updated, step);
}

void Machine::unpack(const Statement& statement, State& state, const OnClaim& on_claim) {
  const Expr& pattern = *statement.targets[0];
  const Type* type = encoder.type_of(pattern, state.scope());
  const Term whole = value(*statement.values[0], state);
  on_claim(state, {statement.span, encoder.is_built_by(type, *pattern.function, whole)});
  for (std::size_t i = 0; i < pattern.operands.size(); ++i) {
    set(state, pattern.operands[i]->variable,
        encoder.field_of(type, whole, pattern.function->parameters[i]->name), statement.span);
  }
}

void Machine::execute(const Statement& statement, State& state, const OnClaim& on_claim) {
  switch (statement.kind) {
    case Kind::declare:
    case Kind::havoc:
      for (const Variable* variable : assigned_by(statement))
        havoc(state, variable, statement.span);
      return;
    case Kind::assign: {
      const TermList values = encoder.encode(statement.values, state.scope());
      if (values.size() == 1)
        return assign(state, state, *statement.targets[0], values[0], statement.span);
      const State before = state;
      for (std::size_t i = 0; i < values.size(); ++i)
        assign(state, before, *statement.targets[i], values[i], statement.span);
      return;
    }
    case Kind::unpack:
      return unpack(statement, state, on_claim);
    case Kind::assumption:
      for (const Clause& clause : statement.clauses) assume(state, condition(clause, state, state));
      return;
    case Kind::assertion:
      for (const Clause& clause : statement.clauses) {
        on_claim(state, {clause.span, condition(clause, state, state), clause.condition,
                         std::make_shared<State>(state)});
      }
      return;
    default:
      return call_in_line(statement.calls[0], state, on_claim);
  }
}

// Each key on the path must be in its Map, and each field in its value.
void Machine::check_path(const Expr& path, State& state, const OnClaim& on_claim) {
  if (path.kind == Expr::Kind::variable) return;
  const Expr& whole = *path.operands[0];
  check_path(whole, state, on_claim);
  if (path.kind == Expr::Kind::field) {
    const Type* type = encoder.type_of(whole, state.scope());
    TermList cases;
    for (const Function* constructor : type->declaration->constructors) {
      if (std::ranges::count(constructor->parameters, path.text, &Variable::name) > 0)
        cases.push_back(encoder.is_built_by(type, *constructor, value(whole, state)));
    }
    on_claim(state, {path.span, terms.any(cases)});
  } else if (whole.kind == Expr::Kind::field && whole.operands[0]->type->is_builtin("Map")) {
    const Term domain = encoder.field_of(encoder.type_of(*whole.operands[0], state.scope()),
                                         value(*whole.operands[0], state), "dom");
    on_claim(state, {path.span, terms.select({domain, value(*path.operands[1], state)})});
  }
}

void Machine::call_in_line(const Call& call, State& state, const OnClaim& on_claim) {
  const Procedure& callee = *call.callee;
  const TermList inputs = encoder.encode(call.arguments, state.scope());
  if (takes_path(callee)) check_path(*call.arguments[0], state, on_claim);
  // The key's permission comes from outside the Map.
  if (is_builtin(callee, "Map_Put") && call.arguments[1]->variable &&
      call.arguments[1]->type->is_builtin("One")) {
    const Term domain =
        encoder.field_of(encoder.type_of(*call.arguments[0], state.scope()), inputs[0], "dom");
    assume(state, terms.negation(terms.select({domain, inputs[1]})));
  }
  TypeList types = call.type_arguments;
  for (const Type*& type : types) type = layout.program.types.instantiate(type, state.types);
  Values locals = std::exchange(state.locals, {});
  std::swap(types, state.types);
  run_body(callee, inputs, state, [&](State& inner, const Claim& claim) {
    on_claim(inner, callee.from_library ? Claim{call.span, claim.condition} : claim);
  });
  std::swap(types, state.types);
  std::swap(locals, state.locals);
  if (changed_in_place(call))
    assign(state, state, *call.arguments[0], locals.at(callee.body[0]->declared[0]), call.span);
  for (std::size_t i = 0; i < call.results.size(); ++i)
    set(state, call.results[i]->variable, locals.at(callee.outputs[i]), call.span);
}

void Machine::run_body(const Procedure& code, const TermList& inputs, State& state,
                       const OnClaim& on_claim) {
  state.locals = values_for(code.inputs, inputs);
  state.locals.merge(values_for(code.outputs, fresh(code.outputs, state.types)));
  const std::vector<Block>& blocks = layout[&code].graph.blocks;
  std::vector<std::optional<State>> arrived(blocks.size());
  std::optional<State> returned;
  arrived[0] = std::move(state);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    State& current = *arrived[i];
    for (const Command& command : blocks[i].commands) {
      if (command.kind == Command::Kind::statement) execute(*command.statement, current, on_claim);
    }
    if (blocks[i].successors.empty()) {
      merge(returned, std::move(current));
      continue;
    }
    std::vector<State> next = branch(blocks[i], std::move(current));
    for (std::size_t way = 0; way < next.size(); ++way)
      merge(arrived[blocks[i].successors[way]], std::move(next[way]));
  }
  state = std::move(*returned);
}

void Machine::decide(State& state, Term decision) {
  assume(state, decision);
  state.decisions = paths.add(state.decisions, decision);
}

std::vector<State> Machine::branch(const Block& block, State state) {
  std::vector<State> ways;
  while (ways.size() + 1 < block.successors.size()) {
    const Term test = block.condition ? value(*block.condition, state) : nullptr;
    const Term taken =
        test && !test->has_quantifier ? test : choose(terms.fresh("branch", terms.boolean_sort()));
    decide(ways.emplace_back(state), taken);
    decide(state, terms.negation(taken));
    if (!test || test == taken) continue;
    assume(ways.back(), test);
    assume(state, terms.negation(test));
  }
  ways.push_back(std::move(state));
  return ways;
}

}  // namespace seriatim::civl
