#include "actions/specification.hpp"

#include <fmt/format.h>

#include <system_error>

#include "actions/contract.hpp"
#include "actions/data.hpp"
#include "check/models/common.hpp"
#include "civl/front_end.hpp"
#include "system/files.hpp"

namespace seriatim::actions {
namespace {

std::unique_ptr<civl::Program> parse(const std::string& path) {
  civl::Parsed parsed;
  try {
    parsed = civl::parse_program({{path, system::read_file(path)}});
  } catch (const std::system_error& error) {
    throw ModelError(error.what(), path, 0, 0);
  }
  if (!parsed.program) {
    const report::Finding& first = parsed.errors.front();
    throw ModelError(first.message, first.where.file, first.where.line, first.where.column);
  }
  if (parsed.program->notation != civl::Notation::paper) {
    throw ModelError("a model is written in the paper's notation, in a .civl file", path, 0, 0);
  }
  return std::move(parsed.program);
}

// One value stands alone, and several form an array. With none expected, anything fits.
template <class Store>
bool decode(std::span<const JsonForm* const> forms, const Value& json, Store store) {
  if (forms.size() > 1 && (!json.is_array() || json.items().size() != forms.size())) return false;
  for (std::size_t i = 0; i < forms.size(); ++i) {
    std::optional<Value> value = forms[i]->decode(forms.size() == 1 ? json : json.items()[i]);
    if (!value) return false;
    store(i, std::move(*value));
  }
  return true;
}

// "[from: int, to: int]"
std::string describe_parameters(const std::vector<civl::Variable*>& parameters) {
  std::vector<std::string> parts;
  for (const civl::Variable* parameter : parameters)
    parts.push_back(parameter->name + ": " + to_string(parameter->type));
  return parts.size() == 1 ? '`' + parts[0] + '`' : fmt::format("`[{}]`", fmt::join(parts, ", "));
}

Value unspecified_map(const civl::Type* type) {
  return type->kind == civl::Type::Kind::map
             ? maps::constant(unspecified_map(type->arguments.back()))
             : Value();
}

}  // namespace

Specification::Specification(const std::string& path, const Value& start)
    : program_(parse(path)), compiler_(*program_), forms_(compiler_) {
  try {
    for (const civl::Variable* global : program_->globals)
      globals_.push_back(&forms_.of(global->type));
    for (const civl::Procedure* procedure : program_->procedures) {
      if (procedure->action && !procedure->from_library) add(*procedure);
    }
    if (entries_.empty()) {
      throw ModelError("no procedure has an action, as in `procedure f() atomic [ … ];`", path, 0,
                       0);
    }
    initial_ = starting_state(start);
  } catch (const Fault& fault) {
    raise(fault);
  } catch (const std::length_error& error) {
    throw ModelError(error.what(), path, 0, 0);
  }
}

void Specification::add(const civl::Procedure& procedure) {
  if (!procedure.has_body) join_contract_to_action(*program_, procedure);
  const civl::Procedure& action = *procedure.action;
  Entry& entry = entries_.emplace_back(Entry{&action});
  for (const civl::Variable* input : action.inputs) entry.inputs.push_back(&forms_.of(input->type));
  for (const civl::Variable* output : action.outputs)
    entry.outputs.push_back(&forms_.of(output->type));
  try {
    entry.action.emplace(compiler_, *program_, action);
  } catch (const Fault& fault) {
    entry.fault = fault;
  }
  // Jepsen's names have hyphens, which CIVL's cannot.
  std::string name = procedure.name.text;
  by_name_.emplace(name, &entry);
  std::ranges::replace(name, '_', '-');
  by_name_.emplace(name, &entry);
}

Value Specification::starting_state(const Value& start) {
  const std::vector<civl::Variable*>& globals = program_->globals;
  checking::require_start(start.kind() == Value::Kind::object, start,
                          "an object with a member for each global to set");
  std::vector<Value> values(globals.size());
  for (std::size_t i = 0; i < start.items().size(); i += 2) {
    const Value& name = start.items()[i];
    const auto global = std::ranges::find(globals, name.text(), &civl::Variable::name);
    if (global == globals.end())
      throw std::invalid_argument("the model has no global " + name.to_json());
    const std::optional<Value> value =
        globals_[global - globals.begin()]->decode(start.items()[i + 1]);
    if (!value) {
      throw std::invalid_argument(fmt::format("{} cannot start as {}",
                                              describe_parameters({*global}),
                                              checking::brief(start.items()[i + 1])));
    }
    values[global - globals.begin()] = *value;
  }
  for (std::size_t i = 0; i < globals.size(); ++i) {
    const civl::Variable& global = *globals[i];
    if (!values[i].is_null()) continue;
    values[i] =
        global.initialiser ? compiler_.evaluate(*global.initialiser) : unspecified_map(global.type);
    if (!values[i].is_null()) continue;
    throw Fault{
        global.span,
        fmt::format("`{}` needs a starting value: add `:= …` here, or pass --init", global.name)};
  }
  return Value::array(std::move(values));
}

void Specification::raise(const Fault& fault) const {
  const report::Location where = program_->sources.locate(fault.where);
  throw ModelError(fault.cause, where.file, where.line, where.column);
}

void Specification::validate(const Operation<>& operation) const {
  const auto found = by_name_.find(operation.input.f);
  if (found == by_name_.end()) {
    std::vector<std::string_view> names;
    for (const Entry& entry : entries_) names.push_back(entry.procedure->name.text);
    throw HistoryError(fmt::format("the model has no operation {}: it has {}",
                                   checking::brief(operation.input.f), fmt::join(names, ", ")),
                       operation.line);
  }
  const Entry& entry = *found->second;
  if (!entry.action) raise(entry.fault);
  const auto ignore = [](std::size_t, const Value&) {};
  if (!decode(entry.inputs, operation.input.input, ignore)) {
    checking::reject_input(operation, describe_parameters(entry.procedure->inputs));
  }
  if (operation.returned() && !decode(entry.outputs, operation.output, ignore)) {
    checking::reject_output(operation, describe_parameters(entry.procedure->outputs));
  }
}

std::vector<Value> Specification::successors(const Value& state, const Call& call,
                                             const Value* output, bool& read_unspecified) const {
  const Entry& entry = entry_of(call);
  const Action& action = *entry.action;
  Frame frame = action.frame_in(state);
  frame.read_unspecified = &read_unspecified;
  decode(entry.inputs, call.input,
         [&](std::size_t i, Value value) { frame[action.input(i)] = std::move(value); });
  if (output)
    decode(entry.outputs, *output,
           [&](std::size_t i, Value value) { frame[action.observed(i)] = std::move(value); });
  std::vector<Action::Outcome> outcomes;
  try {
    action.run(frame, state, outcomes);
  } catch (const Fault& fault) {
    raise(fault);
  }
  if (read_unspecified && !has_read_unspecified_) has_read_unspecified_ = true;
  std::vector<Value> states;
  for (Action::Outcome& outcome : outcomes) states.push_back(std::move(outcome.state));
  std::ranges::sort(states);
  states.erase(std::ranges::unique(states).begin(), states.end());
  return states;
}

std::string Specification::describe(const Value& state) const {
  std::string text;
  for (std::size_t i = 0; i < globals_.size(); ++i) {
    std::string value = state.items()[i].is_null() ? "?" : "";
    if (value.empty()) globals_[i]->print(state.items()[i], value);
    text += fmt::format("{}{} = {}", i > 0 ? ", " : "", program_->globals[i]->name, value);
  }
  return text;
}

}  // namespace seriatim::actions
