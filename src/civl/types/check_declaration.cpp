#include <fmt/core.h>

#include <utility>

#include "civl/syntax/components.hpp"
#include "civl/syntax/parser.hpp"
#include "civl/syntax/walk.hpp"
#include "civl/types/checker.hpp"

namespace seriatim::civl {
namespace {

Span span_of(const Variable& variable) { return variable.span; }
Span span_of(const auto& declaration) { return declaration.name.span; }

// Whether a value of the type can be built without using any of the datatypes being built.
bool is_inhabited(const Types& types, const Type* type, TypeList& building) {
  if (type->kind == Type::Kind::map) return is_inhabited(types, type->arguments.back(), building);
  if (!type->is_datatype()) return true;
  if (std::ranges::count(building, type) > 0) return false;
  building.push_back(type);
  const bool inhabited =
      std::ranges::any_of(type->declaration->constructors, [&](const Function* c) {
        return std::ranges::all_of(c->parameters, [&](const Variable* field) {
          return is_inhabited(types, types.instantiate(field->type, type->arguments), building);
        });
      });
  building.pop_back();
  return inhabited;
}

}  // namespace

void Checker::check() {
  declare_names();
  resolve_signatures();
  attach_implementations();
  for (const TypeDeclaration* declaration : program_.type_declarations)
    check_datatype(*declaration);
  for (const auto* variables : {&program_.constants, &program_.globals}) {
    for (Variable* variable : *variables) {
      if (!variable->initialiser) continue;
      begin(variable->span, {}, States::none);
      require(*variable->initialiser, variable->type);
      walk(*variable->initialiser, [&](const Expr& part) {
        if (part.variable && part.variable->initialiser && !variable->is_global() &&
            part.variable->index >= variable->index) {
          fail("name", part.span, fmt::format("`{}` has no value yet", part.text));
        }
      });
      finish();
    }
  }
  for (Function* function : program_.functions) check_function(*function);
  for (Axiom& axiom : program_.axioms) check_axiom(axiom);
  for (Clause& invariant : program_.invariants) {
    begin(invariant.span, {}, States::one);
    check(invariant);
    finish();
  }
  for (Procedure* procedure : program_.procedures) {
    check_specification(*procedure);
    check_body(*procedure);
  }
  if (!diagnostics_.has_errors()) find_recursive_functions();
}

void Checker::begin(Span where, const std::vector<Name>& type_parameters, States states) {
  in_library_ = program_.sources[where.source].is_library;
  type_parameters_ = type_parameters;
  states_ = states;
  failed_ = false;
  scope_.clear();
  block_start_ = 0;
}

void Checker::finish() {
  for (const Expr* number : numbers_) {
    const Type* type = unifier_.resolve(number->type);
    if (type != program_.types.real() && !unifier_.unify(type, program_.types.integer())) {
      fail("type", number->span,
           fmt::format("expected a number, but this is `{}`", to_string(type)));
    }
  }
  for (auto [type, where] : open_types_) {
    *type = unifier_.resolve(*type);
    if (Unifier::is_complete(*type)) continue;
    if (!failed_) {
      fail("type", where,
           fmt::format("the type of `{}` cannot be inferred", program_.sources.quote(where)));
    }
    *type = program_.types.integer();
  }
  numbers_.clear();
  open_types_.clear();
  unifier_.clear();
}

void Checker::declare_names() {
  const auto declare = [&](auto& names, const std::string& name, auto* declaration) {
    const Span where = span_of(*declaration);
    if (const auto* earlier =
            names.declare(name, declaration, program_.sources[where.source].is_library)) {
      diagnostics_.error("name", where, fmt::format("`{}` is declared twice", name)).related = {
          diagnostics_.label(span_of(*earlier), "first declared here")};
    }
  };
  for (TypeDeclaration* type : program_.type_declarations) declare(types_, type->name.text, type);
  for (Variable* constant : program_.constants) declare(globals_, constant->name, constant);
  for (Variable* global : program_.globals) declare(globals_, global->name, global);
  for (Function* function : program_.functions) declare(functions_, function->name.text, function);
  for (Procedure* procedure : program_.procedures) {
    if (procedure->written_in || (paper() && procedure->from_library)) continue;
    declare(procedures_, procedure->name.text, procedure);
  }
}

const Type* Checker::resolve(const TypeSyntax& written) {
  const Types& types = program_.types;
  const auto wrong = [&](std::string message) {
    failed_ = true;
    diagnostics_.error("name", written.span, std::move(message));
    return nullptr;
  };
  TypeList arguments;
  for (const TypeSyntax& argument : written.arguments) arguments.push_back(resolve(argument));
  if (std::ranges::count(arguments, nullptr) > 0) return nullptr;
  if (written.name.empty()) return types.intern({.kind = Type::Kind::map, .arguments = arguments});
  if (written.name == "int") return types.integer();
  if (written.name == "bool") return types.boolean();
  if (written.name == "real") return types.real();
  const auto parameter = std::ranges::find(type_parameters_, written.name, &Name::text);
  if (parameter != type_parameters_.end() && arguments.empty()) {
    return types.intern({.kind = Type::Kind::parameter,
                         .index = static_cast<int>(parameter - type_parameters_.begin()),
                         .name = written.name});
  }
  const TypeDeclaration* declaration =
      types_.find(written.name, program_.sources[written.span.source].is_library);
  if (!declaration) {
    for (std::string_view prefix : {"bv", "float", "string", "regex", "rmode"}) {
      if (written.name.substr(0, written.name.find_first_of("0123456789")) == prefix) {
        return wrong("bit-vector, floating-point and string types are not supported");
      }
    }
    return wrong(fmt::format("the type `{0}` is not declared: add `type {0};`", written.name));
  }
  if (declaration->parameters.size() != arguments.size()) {
    return wrong(fmt::format("`{}` takes {} type arguments, not {}", written.name,
                             declaration->parameters.size(), arguments.size()));
  }
  if (!declaration->synonym) {
    return types.intern(
        {.kind = Type::Kind::declared, .declaration = declaration, .arguments = arguments});
  }
  const Type* expanded = expand(*declaration);
  return expanded ? types.instantiate(expanded, arguments) : nullptr;
}

const Type* Checker::expand(const TypeDeclaration& synonym) {
  const auto [entry, first] = synonyms_.emplace(&synonym, nullptr);
  if (entry->second) return entry->second;
  if (!first || synonym_depth_ == deepest_nesting) {
    if (synonym_depth_ > 0) {
      diagnostics_.error("type", synonym.name.span,
                         fmt::format("the synonym `{}` never ends", synonym.name.text));
    }
    return nullptr;
  }
  const std::vector<Name> outer = std::exchange(type_parameters_, synonym.parameters);
  ++synonym_depth_;
  const Type* expanded = resolve(*synonym.synonym);
  --synonym_depth_;
  type_parameters_ = outer;
  return synonyms_[&synonym] = expanded;
}

// A variable whose type is wrong keeps none, and then agrees with everything.
void Checker::resolve_types(const std::vector<Variable*>& variables) {
  for (Variable* variable : variables) variable->type = resolve(*variable->written_type);
}

void Checker::resolve_signatures() {
  for (const TypeDeclaration* declaration : program_.type_declarations) {
    if (declaration->synonym) expand(*declaration);
  }
  resolve_types(program_.constants);
  resolve_types(program_.globals);
  for (Function* function : program_.functions) {
    begin(function->name.span, function->type_parameters, States::none);
    resolve_types(function->parameters);
    if (!function->constructs) {
      function->result = resolve(*function->written_result);
      continue;
    }
    // A datatype is no use with a field missing, so one stands in after an error.
    for (Variable* field : function->parameters) {
      if (!field->type) field->type = program_.types.integer();
    }
    TypeList parameters;
    for (const Name& parameter : function->type_parameters)
      parameters.push_back(resolve({.name = parameter.text}));
    function->result = program_.types.intern({.kind = Type::Kind::declared,
                                              .declaration = function->constructs,
                                              .arguments = parameters});
  }
  for (const auto* procedures : {&program_.procedures, &program_.implementations}) {
    for (Procedure* procedure : *procedures) {
      begin(procedure->name.span, procedure->type_parameters, States::none);
      resolve_types(procedure->inputs);
      resolve_types(procedure->outputs);
    }
  }
}

void Checker::attach_implementations() {
  for (const Procedure* written : program_.implementations) {
    const Name& name = written->name;
    Procedure* procedure = procedures_.find(name.text, false);
    const auto same_types = [](const auto& a, const auto& b) {
      return std::ranges::equal(a, b, {}, &Variable::type, &Variable::type);
    };
    if (!procedure) {
      fail("name", name.span, fmt::format("the procedure `{}` is not declared", name.text));
    } else if (procedure->has_body) {
      fail("name", name.span, "several implementations of one procedure are not supported");
    } else if (!same_types(procedure->inputs, written->inputs) ||
               !same_types(procedure->outputs, written->outputs)) {
      fail("type", name.span, fmt::format("these parameters are not those of `{}`", name.text));
    } else {
      procedure->has_body = true;
      procedure->from_library = false;
      procedure->name.span = name.span;
      procedure->body = written->body;
      procedure->closing_brace = written->closing_brace;
      for (const auto* parameters : {&written->inputs, &written->outputs}) {
        for (const Variable* parameter : *parameters) {
          procedure->body_parameter_names.push_back({parameter->name, parameter->span});
        }
      }
    }
  }
}

void Checker::check_datatype(const TypeDeclaration& datatype) {
  if (datatype.constructors.empty()) return;
  const Type* type = datatype.constructors[0]->result;
  for (const Function* constructor : datatype.constructors) {
    begin(datatype.name.span, datatype.parameters, States::none);
    for (Variable* field : constructor->parameters) {
      bring_into_scope(*field, 0);
      if (program_.types.field_type(type, field->name) != field->type) {
        fail("type", field->span,
             fmt::format("the fields named `{}` must have one type", field->name));
      }
    }
  }
  if (TypeList building; !is_inhabited(program_.types, type, building)) {
    fail("type", datatype.name.span, fmt::format("`{}` has no finite value", datatype.name.text));
  }
}

void Checker::check_function(Function& function) {
  if (const Attribute* builtin =
          function.from_library ? nullptr : function.attributes.find("builtin")) {
    const std::set<std::string> known{"div", "mod", "rem", "abs"};
    if (builtin->labels.size() != 1 || !known.contains(builtin->labels[0])) {
      fail("unsupported", builtin->span,
           "built-in functions other than div, mod, rem and abs are not supported");
    }
  }
  if (!function.body) return;
  begin(function.name.span, function.type_parameters, States::none);
  for (Variable* parameter : function.parameters) {
    if (!parameter->name.empty()) bring_into_scope(*parameter, 0);
  }
  require(*function.body, function.result ? function.result : unifier_.fresh());
  failed_ |= !function.result;
  finish();
}

// A constant's value counts as part of each function that mentions it.
void Checker::find_recursive_functions() {
  const auto callees = [](const Function* function) {
    std::vector<const Function*> called;
    std::vector<const Expr*> pending{function->body};
    for (VariableSet seen; !pending.empty();) {
      const Expr* expr = pending.back();
      pending.pop_back();
      if (!expr) continue;
      walk(*expr, [&](const Expr& part) {
        if (part.function) called.push_back(part.function);
        if (part.variable && seen.insert(part.variable).second)
          pending.push_back(part.variable->initialiser);
      });
    }
    return called;
  };
  const Components<Function> components({program_.functions.begin(), program_.functions.end()},
                                        callees);
  for (Function* function : program_.functions) {
    if (components.is_recursive(function))
      function->recursion = components.component_of(function)[0];
    if (function->recursion && function->attributes.has("inline")) {
      fail("type", function->name.span, "a recursive function cannot be inlined");
    }
  }
}

void Checker::check_axiom(Axiom& axiom) {
  generic_quantifier_ =
      axiom.clause.condition->kind == Expr::Kind::forall ? axiom.clause.condition : nullptr;
  begin(axiom.clause.span, axiom.clause.condition->type_parameters, States::none);
  check(axiom.clause);
  finish();
}

void Checker::check_specification(Procedure& procedure) {
  procedure_ = &procedure;
  if (const Attribute* inlined = procedure.kind == Procedure::Kind::sequential
                                     ? procedure.attributes.find("inline")
                                     : nullptr) {
    fail("unsupported", inlined->span, "inlined procedures are not supported");
  }
  const States most = procedure.is_pure ? States::none : States::two;
  const States before = std::min(most, States::one);
  begin(procedure.inputs.empty() ? procedure.name.span : procedure.inputs[0]->span,
        procedure.type_parameters, before);
  if (procedure.modifies) {
    for (Expr* variable : *procedure.modifies) {
      infer(*variable);
      if (!failed_ && !(variable->variable && variable->variable->is_global())) {
        fail("name", variable->span, "`modifies` lists global variables");
      }
    }
  }
  for (Variable* input : procedure.inputs) bring_into_scope(*input, 0);
  const auto check_all = [&](std::vector<Clause>& clauses, States states) {
    for (Clause& clause : clauses) {
      states_ = clause.call && procedure.kind == Procedure::Kind::concurrent ? most : states;
      check(clause);
    }
  };
  for (Measure& measure : procedure.measures) check(measure);
  check_all(procedure.requirements, before);
  check_all(procedure.preserved, before);
  check_all(procedure.gate, before);
  for (Variable* output : procedure.outputs) bring_into_scope(*output, 0);
  check_all(procedure.guarantees, most);
  if (procedure.refines) {
    procedure.action = procedures_.find(procedure.refines->text, in_library_);
    if (!procedure.action || procedure.action->kind != Procedure::Kind::action) {
      fail("name", procedure.refines->span,
           fmt::format("`{}` is not an action", procedure.refines->text));
    }
  }
  finish();
}

void Checker::check_body(Procedure& procedure) {
  const bool is_action = procedure.kind == Procedure::Kind::action;
  if (!procedure.has_body) {
    if (is_action) fail("syntax", procedure.name.span, "an action needs a body");
    return;
  }
  begin(procedure.closing_brace, procedure.type_parameters,
        procedure.is_pure ? States::none
        : is_action       ? States::one
                          : States::two);
  const std::vector<Name>& renamed = procedure.body_parameter_names;
  for (const auto* parameters : {&procedure.inputs, &procedure.outputs}) {
    for (Variable* parameter : *parameters) {
      scope_.emplace_back(renamed.empty() ? parameter->name : renamed[scope_.size()].text,
                          parameter);
    }
  }
  for (Statement* statement : procedure.body) check(*statement);
  finish();
}

}  // namespace seriatim::civl
