// A variable that is havocked, or not yet assigned, stays unchosen until something reads it. By
// then the `assume` that reads it, or the result that it goes into, can say which values are worth
// trying.
#include "actions/action.hpp"

#include "actions/data.hpp"
#include "civl/syntax/walk.hpp"

namespace seriatim::actions {
namespace {

using civl::Statement;
using civl::Variable;
using civl::VariableSet;
using Instruction = Action::Instruction;
using Rest = std::span<Statement* const>;

VariableSet read_by(const Statement& statement) {
  VariableSet read;
  const auto collect = [&](const civl::Expr* expr) {
    if (expr) civl::collect_variables(*expr, read);
  };
  collect(statement.guard);
  std::ranges::for_each(statement.values, collect);
  for (const civl::Clause& clause : statement.clauses) collect(clause.condition);
  for (const civl::Expr* target : statement.targets) {
    if (statement.kind == Statement::Kind::assign && !target->variable) collect(target);
  }
  return read;
}

class Translator {
 public:
  Translator(Compiler& compiler, const civl::Procedure& action, Scope& scope, Slot first_observed)
      : compiler_(compiler),
        action_(action),
        scope_(scope),
        first_observed_(first_observed),
        unchosen_(action.outputs.begin(), action.outputs.end()) {
    civl::walk(action.body, [&](const Statement& statement) { statements_.push_back(&statement); });
  }

  std::vector<Instruction> translate() {
    block(action_.body);
    leave(action_.closing_brace);
    return std::move(code_);
  }

 private:
  Term term(const civl::Expr* expr) const { return {expr, &scope_}; }

  void block(Rest statements) {
    for (; !statements.empty(); statements = statements.subspan(1)) {
      choose(read_by(*statements[0]), statements, statements[0]->span);
      translate(*statements[0]);
    }
  }

  void translate(const Statement& statement) {
    using enum Statement::Kind;
    switch (statement.kind) {
      case declare:
        return forget({statement.declared.begin(), statement.declared.end()});
      case havoc:
        return forget(civl::assigned_by(statement));
      case assign:
      case unpack:
        return assignment(statement);
      case assertion:
      case assumption:
        return require(compiler_.compile(term(statement.clauses[0].condition)), statement.span);
      case branch:
        return conditional(statement);
      case Statement::Kind::block:
        return this->block(statement.body);
      case exit:
        return leave(statement.span);
      case label:
        return;
      default:
        throw Fault{statement.span, "an action that calls, jumps or breaks cannot be run"};
    }
  }

  void require(Code condition, civl::Span where) {
    code_.push_back(
        {.kind = Instruction::Kind::require, .where = where, .condition = std::move(condition)});
  }

  void forget(const VariableSet& variables) {
    Instruction instruction{Instruction::Kind::assign};
    for (const Variable* variable : variables) {
      instruction.assignments.emplace_back(scope_.slot_of(variable),
                                           [](Frame&) { return unchosen; });
      unchosen_.insert(variable);
    }
    code_.push_back(std::move(instruction));
  }

  void assignment(const Statement& statement) {
    const bool unpacks = statement.kind == Statement::Kind::unpack;
    const civl::Span where = statement.span;
    if (unpacks) {
      if (is_vector(statement.values[0]->type))
        throw Fault{where, "a vector cannot be taken apart"};
      require(
          [where, whole = compiler_.compile(term(statement.values[0])),
           number = constructor_number(*statement.targets[0]->function)](Frame& frame) {
            return Value(records::constructor_of(specified(whole(frame), where)) == number);
          },
          where);
    }
    const std::vector<civl::Expr*>& targets =
        unpacks ? statement.targets[0]->operands : statement.targets;
    Instruction instruction{Instruction::Kind::assign};
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const Variable* root = civl::root_of(*targets[i]);
      const Term source = term(statement.values[unpacks ? 0 : i]);
      Code value = root->kind == Variable::Kind::output ? compiler_.in_full(source)
                                                        : compiler_.compile(source);
      if (unpacks)
        value = [i, whole = std::move(value)](Frame& frame) {
          return records::fields_of(whole(frame))[i];
        };
      instruction.assignments.emplace_back(scope_.slot_of(root),
                                           compiler_.stored(term(targets[i]), std::move(value)));
      unchosen_.erase(root);
    }
    code_.push_back(std::move(instruction));
  }

  void conditional(const Statement& statement) {
    const std::size_t branch = code_.size();
    code_.push_back(
        {.kind = Instruction::Kind::branch,
         .where = statement.span,
         .condition = statement.guard ? compiler_.compile(term(statement.guard)) : nullptr});
    VariableSet on_the_other_side = unchosen_;
    const std::vector<const Statement*> reachable = statements_;
    civl::walk(statement.otherwise,
               [&](const Statement& skipped) { std::erase(statements_, &skipped); });
    block(statement.body);
    statements_ = reachable;
    const std::size_t jump = code_.size();
    code_.push_back({Instruction::Kind::jump});
    code_[branch].target = code_.size();
    std::swap(unchosen_, on_the_other_side);
    block(statement.otherwise);
    code_[jump].target = code_.size();
    unchosen_.merge(on_the_other_side);
  }

  void leave(civl::Span where) {
    VariableSet globals = unchosen_;
    std::erase_if(globals, [](const Variable* variable) { return !variable->is_global(); });
    choose(globals, {}, where);
    code_.push_back({.kind = Instruction::Kind::jump, .target = ~std::size_t{0}});
    unchosen_.clear();
  }

  // Of the statements that start in this range of the text.
  template <class Predicate>
  bool any_statement(std::uint32_t from, std::uint32_t to, Predicate predicate) const {
    return std::ranges::any_of(statements_, [&](const Statement* statement) {
      return from <= statement->span.begin && statement->span.begin < to && predicate(*statement);
    });
  }

  bool is_assigned_from(const Variable* variable, std::uint32_t from,
                        std::uint32_t to = ~0U) const {
    return any_statement(from, to, [&](const Statement& statement) {
      return civl::assigned_by(statement).contains(variable);
    });
  }

  // What `rest`, which is about to run, demands of the variables that are unchosen now.
  Problem problem_of(Rest rest) const {
    Problem problem;
    for (const Variable* variable : unchosen_) problem.unknown.insert(scope_.slot_of(variable));
    if (rest.empty()) return problem;
    for (const Statement* statement : rest) {
      if (statement->kind != Statement::Kind::assumption) break;
      problem.conditions.push_back({term(statement->clauses[0].condition)});
    }
    const std::uint32_t now = rest[0]->span.begin;
    const auto exit = std::ranges::find(rest, Statement::Kind::exit, &Statement::kind);
    const std::uint32_t end = exit == rest.end() ? ~0U : (*exit)->span.end;
    for (std::size_t i = 0; i < action_.outputs.size(); ++i) {
      const Variable* output = action_.outputs[i];
      Observation observation{first_observed_ + i, scope_.slot_of(output)};
      if (const civl::Expr* value = final_value(output, rest)) observation.pattern = term(value);
      if (observation.pattern || !is_assigned_from(output, now, end))
        problem.observations.push_back(observation);
    }
    return problem;
  }

  // The expression that `rest` is sure to leave in the output, if nothing that it reads changes
  // first.
  const civl::Expr* final_value(const Variable* output, Rest rest) const {
    for (const Statement* statement : rest) {
      if (statement->kind != Statement::Kind::assign ||
          is_assigned_from(output, statement->span.end))
        continue;
      const auto target = std::ranges::find(statement->targets, output, &civl::Expr::variable);
      if (target == statement->targets.end()) continue;
      const civl::Expr* value = statement->values[target - statement->targets.begin()];
      VariableSet read;
      civl::collect_variables(*value, read);
      const bool disturbed =
          any_statement(rest[0]->span.begin, statement->span.begin, [&](const Statement& between) {
            const auto is_read = [&](const Variable* variable) { return read.contains(variable); };
            return between.kind == Statement::Kind::exit ||
                   std::ranges::any_of(between.declared, is_read) ||
                   std::ranges::any_of(civl::assigned_by(between), is_read);
          });
      return disturbed ? nullptr : value;
    }
    return nullptr;
  }

  void choose(const VariableSet& needed, Rest rest, civl::Span where) {
    std::vector<const Variable*> variables;
    std::ranges::set_intersection(needed, unchosen_, std::back_inserter(variables),
                                  civl::ByDeclaration());
    if (variables.empty()) return;
    for (Choices& choices : solve(compiler_, problem_of(rest), scope_, variables, where)) {
      code_.push_back(
          {.kind = Instruction::Kind::choose, .where = where, .choices = std::move(choices)});
    }
    for (const Variable* variable : variables) unchosen_.erase(variable);
  }

  Compiler& compiler_;
  const civl::Procedure& action_;
  Scope& scope_;
  Slot first_observed_;
  std::vector<const Statement*> statements_;  // All but those in branches not taken to get here.
  VariableSet unchosen_;                      // On some path to here.
  std::vector<Instruction> code_;
};

void assign(const Instruction& instruction, Frame& frame) {
  const auto& assignments = instruction.assignments;
  for (const auto& [slot, value] : assignments) frame.slots.push_back(value(frame));
  for (std::size_t i = assignments.size(); i-- > 0; frame.slots.pop_back()) {
    frame[assignments[i].first] = std::move(frame.slots.back());
  }
}

}  // namespace

Action::Action(Compiler& compiler, const civl::Program& program, const civl::Procedure& action)
    : globals_(program.globals.size()),
      inputs_(action.inputs.size()),
      outputs_(action.outputs.size()) {
  Scope scope{&frame_size_};
  for (const auto* variables : {&program.globals, &action.inputs, &action.outputs}) {
    for (const Variable* variable : *variables) scope.slot_of(variable);
  }
  frame_size_ += outputs_;
  code_ = Translator(compiler, action, scope, observed(0)).translate();

  VariableSet written;
  bool blind = outputs_ == 0;
  civl::walk(action.body, [&](const Statement& statement) {
    written.merge(civl::assigned_by(statement));
    blind &= statement.kind == Statement::Kind::assign &&
             std::ranges::none_of(read_by(statement), &Variable::is_global);
  });
  const auto changed =
      static_cast<std::size_t>(std::ranges::count_if(written, &Variable::is_global));
  read_only_ = changed == 0;
  overwrites_ = blind && changed == globals_;
}

Frame Action::frame_in(const Value& state) const {
  constexpr std::size_t room_for_calls = 8;
  Frame frame;
  frame.slots.reserve(frame_size_ + room_for_calls);
  frame.slots.assign(state.items().begin(), state.items().end());
  frame.slots.resize(frame_size_, unchosen);
  return frame;
}

void Action::run(Frame& frame, const Value& state, std::vector<Outcome>& outcomes,
                 std::size_t from) const {
  for (std::size_t at = from; at < code_.size();) {
    const Instruction& instruction = code_[at++];
    const auto fork = [&](Frame copy) {
      copy.spend(1, instruction.where);
      run(copy, state, outcomes, at);
      frame.fuel = copy.fuel;
    };
    switch (instruction.kind) {
      case Instruction::Kind::assign:
        assign(instruction, frame);
        break;
      case Instruction::Kind::require:
        if (!truth_of(instruction.condition(frame), instruction.where)) return;
        break;
      case Instruction::Kind::choose:
        if (frame[instruction.choices.slot] != unchosen) break;
        for (Value& value : instruction.choices.values(frame)) {
          frame[instruction.choices.slot] = std::move(value);
          fork(frame);
        }
        return;
      case Instruction::Kind::branch:
        if (!instruction.condition) {
          fork(frame);
        } else if (truth_of(instruction.condition(frame), instruction.where)) {
          break;
        }
        [[fallthrough]];
      case Instruction::Kind::jump:
        at = instruction.target;
    }
  }
  finish(frame, state, outcomes);
}

void Action::finish(Frame& frame, const Value& state, std::vector<Outcome>& outcomes) const {
  for (std::size_t i = 0; i < outputs_; ++i) {
    const Value& seen = frame[observed(i)];
    if (seen != unchosen && frame[result(i)] != unchosen && frame[result(i)] != seen) return;
  }
  const std::span globals = std::span(frame.slots).first(globals_);
  const bool same = read_only_ || std::ranges::equal(globals, state.items());
  outcomes.push_back({same ? state : Value::array(std::vector(globals.begin(), globals.end())),
                      outputs_ > 0 ? frame[result(0)] : Value()});
}

}  // namespace seriatim::actions
