// Functions and axioms. An axiom is attached to the symbols that it is about, so that a query
// carries only those that it can reach; leaving one out can lose a proof, but never makes one.
#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "civl/logic/encoder.hpp"
#include "civl/syntax/walk.hpp"
#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

// Generic axioms can ask for instances at ever larger types.
constexpr int largest_instantiated_type = 40;

constexpr std::pair<std::string_view, std::string_view> pointwise[] = {
    {"MapIte", "ite"}, {"MapEq", "="},   {"MapNot", "not"}, {"MapAnd", "and"},
    {"MapOr", "or"},   {"MapImp", "=>"}, {"MapIff", "="},   {"MapAdd", "+"},
    {"MapSub", "-"},   {"MapMul", "*"},  {"MapDiv", "div"}, {"MapMod", "mod"},
    {"MapLt", "<"},    {"MapLe", "<="},  {"MapGt", ">"},    {"MapGe", ">="}};

// Finds the types for the parameters in `general` that make it `wanted`.
bool match(const Type* general, const Type* wanted, TypeList& solution) {
  if (general->kind == Type::Kind::parameter) {
    const Type*& chosen = solution[general->index];
    if (!chosen) chosen = wanted;
    return chosen == wanted && wanted->size <= largest_instantiated_type;
  }
  return general->kind == wanted->kind && general->declaration == wanted->declaration &&
         std::ranges::equal(general->arguments, wanted->arguments,
                            [&](const Type* a, const Type* b) { return match(a, b, solution); });
}

}  // namespace

Encoder::Encoder(const Program& program, smt::Terms& terms) : program_(program), terms_(terms) {
  for (const Expr& expr : program.exprs) {
    // Boogie's proofs count on the solver taking `Valid(x)` as the trigger for a quantified `x`.
    if (program.notation == Notation::boogie &&
        (expr.kind == Expr::Kind::forall || expr.kind == Expr::Kind::exists) &&
        expr.triggers.empty()) {
      walk(expr, [&](const Expr& part) {
        const auto is_quantified = [&](const Expr* argument) {
          return std::ranges::count(expr.bound, argument->variable) > 0;
        };
        if (part.function && std::ranges::any_of(part.operands, is_quantified))
          in_triggers_.insert(part.function);
      });
    }
    for (const std::vector<Expr*>& trigger : expr.triggers) {
      for (const Expr* term : trigger)
        walk(*term, [&](const Expr& part) { in_triggers_.insert(part.function); });
    }
  }
  for (const Axiom& axiom : program.axioms) {
    if (!axiom.clause.condition->type_parameters.empty()) add_generic_axiom(axiom);
  }
  for (const Axiom& axiom : program.axioms) {
    if (!axiom.clause.condition->type_parameters.empty()) continue;
    const Term fact = encode_apart(*axiom.clause.condition, {});
    add_axiom(fact);
    if (!axiom.from_library) axioms_.emplace_back(axiom.clause.span, fact);
  }
  add_uniqueness();
}

void Encoder::add_axiom(Term axiom) {
  std::set<const smt::Symbol*> symbols;
  std::set<const smt::Sort*> quantified;
  smt::for_each_subterm({axiom}, [&](Term term) {
    if (term->is(smt::Symbol::Kind::uninterpreted) && !term->symbol->is_lambda)
      symbols.insert(term->symbol);
    if (term->op == smt::Op::bound && term->sort->kind == smt::Sort::Kind::abstract)
      quantified.insert(term->sort);
    return true;
  });
  for (const smt::Symbol* symbol : symbols) symbol->axioms.push_back(axiom);
  if (symbols.empty()) return terms_.general_axioms.push_back(axiom);
  // With no function to be about, it is about a type: that it has two values, say.
  if (std::ranges::all_of(symbols,
                          [](const smt::Symbol* symbol) { return symbol->domain.empty(); })) {
    for (const smt::Sort* sort : quantified) sort->axioms.push_back(axiom);
  }
}

void Encoder::add_uniqueness() {
  std::map<std::string, std::vector<const Variable*>> by_type;
  for (const Variable* constant : program_.constants) {
    if (constant->unique) by_type[to_string(constant->type)].push_back(constant);
  }
  for (const auto& [type, constants] : by_type) {
    if (constants.size() < 2) continue;
    TermList values;
    for (const Variable* constant : constants) values.push_back(encode_variable(*constant, {}));
    axioms_.emplace_back(constants[0]->span,
                         terms_.apply(terms_.builtin("distinct", terms_.boolean_sort()), values));
    add_axiom(axioms_.back().second);
  }
}

void Encoder::find_subjects(const Expr& expr, const TypeList& types,
                            std::set<Instance>& into) const {
  walk(expr, [&](const Expr& part) {
    const Function* function = part.kind == Expr::Kind::apply ? part.function : nullptr;
    if (!function || function->constructs || function->attributes.has("builtin")) return;
    if (function->from_library && function->name.text == "Default") return;
    TypeList arguments = part.type_arguments;
    for (const Type*& type : arguments) type = program_.types.instantiate(type, types);
    if (into.emplace(function, arguments).second && is_expanded(*function))
      find_subjects(*function->body, arguments, into);
  });
}

// It is about the functions in its triggers or, failing that, in its body.
void Encoder::add_generic_axiom(const Axiom& axiom) {
  if (axiom.from_library && axiom.clause.attributes.has("ctor")) return;
  std::set<Instance> subjects;
  for (const std::vector<Expr*>& trigger : axiom.clause.condition->triggers) {
    for (const Expr* term : trigger) find_subjects(*term, {}, subjects);
  }
  std::erase_if(subjects, [&](const Instance& subject) { return is_expanded(*subject.first); });
  if (subjects.empty()) find_subjects(*axiom.clause.condition, {}, subjects);
  for (const auto& [function, types] : subjects)
    subjects_.emplace(function, Subject{&axiom, types});
}

// A body takes the place of each call, unless a trigger needs the call to be there.
bool Encoder::is_expanded(const Function& function) const {
  return function.body && !function.recursion &&
         (function.attributes.has("inline") || !in_triggers_.contains(&function));
}

const smt::Symbol* Encoder::symbol_of(const Function& function, const TypeList& types) {
  smt::Symbol made{.name = function.name.text,
                   .range = sort_of(program_.types.instantiate(function.result, types))};
  for (const Variable* parameter : function.parameters)
    made.domain.push_back(sort_of(program_.types.instantiate(parameter->type, types)));
  made.has_local_axioms = function.from_library && function.name.text.starts_with("Vec_");
  const auto [entry, is_new] = symbols_.try_emplace({&function, types});
  if (!is_new) return entry->second;
  const smt::Symbol* symbol = entry->second = terms_.new_symbol(std::move(made));

  if (function.body) {
    const int outer_depth = std::exchange(depth_, 0);
    const TermList variables = bind(function.parameters, types);
    const Term call = terms_.apply(symbol, variables);
    const Term definition = terms_.equal(call, encode(*function.body, {.types = types}));
    symbol->axioms.push_back(
        terms_.quantifier(smt::Op::forall, variables, definition, {terms_.pattern({call})}));
    bound_.resize(bound_.size() - variables.size());
    depth_ = outer_depth;
  }
  for (auto [subject, end] = subjects_.equal_range(&function); subject != end; ++subject) {
    const Expr& axiom = *subject->second.axiom->clause.condition;
    TypeList solution(axiom.type_parameters.size());
    const auto matches = [&](const Type* a, const Type* b) { return match(a, b, solution); };
    if (std::ranges::equal(subject->second.types, types, matches) &&
        std::ranges::count(solution, nullptr) == 0) {
      const Term instance = encode_apart(axiom, solution);
      symbol->axioms.push_back(instance);
      if (const Axiom& written = *subject->second.axiom; !written.from_library)
        axioms_.emplace_back(written.clause.span, instance);
    }
  }
  return symbol;
}

Term Encoder::expand(const Function& function, const TypeList& types, const TermList& arguments) {
  const int depth = std::ranges::all_of(arguments, &smt::Node::is_closed) ? 0 : depth_;
  TermList key = arguments;
  key.push_back(terms_.integer(depth));
  Term& result = expansions_[{{&function, types}, std::move(key)}];
  if (result) return result;
  const int outer_depth = std::exchange(depth_, depth);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    bound_.emplace_back(function.parameters[i], arguments[i]);
  result = encode(*function.body, {.types = types});
  bound_.resize(bound_.size() - arguments.size());
  depth_ = outer_depth;
  return result;
}

Term Encoder::apply_builtin(const std::string& name, const smt::Sort* result, TermList arguments) {
  if (name == "MapConst") return terms_.constant_array(result, arguments[0]);
  std::string text = name == "seq.empty" ? fmt::format("(as seq.empty {})", result->text) : name;
  if (const auto* found =
          std::ranges::find(pointwise, name, &std::pair<std::string_view, std::string_view>::first);
      found != std::end(pointwise)) {
    if (name == "MapIte" && arguments[1] == arguments[2]) return arguments[1];
    std::string domain;
    for (Term argument : arguments) domain += argument->sort->arguments.back()->text + ' ';
    text =
        fmt::format("(_ map ({} ({}) {}))", found->second, domain, result->arguments.back()->text);
  }
  return terms_.apply(terms_.builtin(text, result), std::move(arguments));
}

Term Encoder::apply(const Function& function, const TypeList& types, TermList arguments) {
  if (const Attribute* builtin = function.attributes.find("builtin")) {
    return apply_builtin(builtin->labels[0],
                         sort_of(program_.types.instantiate(function.result, types)),
                         std::move(arguments));
  }
  if (is_expanded(function)) return expand(function, types, arguments);
  return terms_.apply(symbol_of(function, types), std::move(arguments));
}

Term Encoder::apply_library(std::string_view name, const TypeList& types, TermList arguments) {
  const Function*& function = library_[name];
  if (!function)
    function = *std::ranges::find_if(program_.functions, [&](const Function* candidate) {
      return candidate->name.text == name;
    });
  return apply(*function, types, std::move(arguments));
}

}  // namespace seriatim::civl
