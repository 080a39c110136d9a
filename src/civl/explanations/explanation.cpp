#include "civl/explanations/explanation.hpp"

#include <fmt/core.h>

#include <utility>

#include "civl/syntax/walk.hpp"
#include "report/columns.hpp"
#include "report/wording.hpp"
#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

using Kind = Expr::Kind;

constexpr std::size_t most_rows = 24;
constexpr std::size_t widest_value = 48;
constexpr int elements_shown = 4;

bool is_readable(const Expr& expr, const Values& locals) {
  bool readable = true;
  walk(expr, [&](const Expr& part) {
    readable &= !part.variable || part.variable->kind != Variable::Kind::bound ||
                locals.contains(part.variable);
  });
  return readable;
}

// `shown_whole` says that an enclosing read already shows what matters of this map or record.
void read(Explanation& explanation, Machine& machine, const Expr& expr,
          const std::vector<State>& states, bool shown_whole) {
  const Expr& inner = expr.kind == Kind::old ? *expr.operands[0] : expr;
  const bool descends = expr.kind == Kind::select || expr.kind == Kind::field;
  const bool is_opaque = inner.kind == Kind::apply && !inner.function->constructs &&
                         (!inner.function->body || inner.function->from_library);
  const bool is_read =
      inner.variable || inner.kind == Kind::select || inner.kind == Kind::field || is_opaque;
  const bool shows = is_read && !shown_whole && is_readable(expr, states[0].locals);
  if (shows) {
    Explanation::Row row{machine.layout.program.sources.quote(expr.span), {}};
    for (const State& state : states) row.cells.push_back(machine.value(expr, state));
    add_row(explanation, machine, std::move(row));
  }
  if (expr.kind == Kind::old) return;
  for (std::size_t i = 0; i < expr.operands.size(); ++i) {
    read(explanation, machine, *expr.operands[i], states,
         i == 0 && (shows || shown_whole) && (descends || is_opaque));
  }
}

void add_cells(Explanation& explanation, Machine& machine, const Explanation::Row& row) {
  std::vector<TermList> written;
  if (row.cells[0]->sort->kind == smt::Sort::Kind::array) {
    smt::for_each_subterm(row.cells, [&](Term term) {
      if (term->op == smt::Op::store && term->sort == row.cells[0]->sort && term->is_closed()) {
        written.emplace_back(term->arguments.begin() + 1, term->arguments.end() - 1);
      }
      return term->op == smt::Op::store || term->op == smt::Op::ite;
    });
  }
  if (written.empty()) return add_row(explanation, machine, row);
  for (const TermList& indices : written) {
    Explanation::Row cell{row.name, {}, indices};
    for (Term map : row.cells) {
      TermList operands = indices;
      operands.insert(operands.begin(), map);
      cell.cells.push_back(machine.terms.select(std::move(operands)));
    }
    add_row(explanation, machine, std::move(cell));
  }
}

// The part of the expression that is the failed conjunct, or null. Parameters are bound in
// `states`.
const Expr* narrowed(Machine& machine, const Expr& expr, Term failed, std::vector<State>& states) {
  const TermList conjuncts = smt::conjuncts_in(machine.value(expr, states.back()));
  if (std::ranges::count(conjuncts, failed) == 0) return nullptr;
  if (expr.kind == Kind::binary && expr.op == Operator::conjunction) {
    const Expr* part = narrowed(machine, *expr.operands[0], failed, states);
    return part ? part : narrowed(machine, *expr.operands[1], failed, states);
  }
  if (expr.kind != Kind::apply || !expr.function->body || expr.function->from_library ||
      conjuncts.size() == 1 || !expr.type_arguments.empty())
    return &expr;
  for (State& state : states) {
    const TermList arguments = machine.encoder.encode(expr.operands, state.scope());
    for (std::size_t i = 0; i < arguments.size(); ++i)
      state.locals[expr.function->parameters[i]] = arguments[i];
  }
  const Expr* part = narrowed(machine, *expr.function->body, failed, states);
  return part ? part : &expr;
}

std::string vector_shown(std::vector<std::string>::const_iterator length) {
  const long count = std::atol(length->c_str());
  std::string text;
  for (long i = 1; i <= std::min<long>(count, elements_shown); ++i)
    text += (i > 1 ? ", " : "") + length[i];
  return count > elements_shown ? fmt::format("[{}, … {} in all]", text, count) : '[' + text + ']';
}

}  // namespace

void add_row(Explanation& explanation, Machine& machine, Explanation::Row row) {
  const auto same = [&](const Explanation::Row& other) {
    return other.name == row.name && other.indices == row.indices;
  };
  const auto has_no_value = [](Term cell) { return cell && cell->has_quantifier; };
  if (explanation.rows.size() == most_rows || std::ranges::any_of(row.cells, has_no_value) ||
      std::ranges::any_of(explanation.rows, same))
    return;
  const Type* vector =
      machine.encoder.vector_type(*std::ranges::find_if(row.cells, std::identity()));
  row.is_vector = vector != nullptr;
  for (Term cell : vector ? std::exchange(row.cells, {}) : TermList{}) {
    row.cells.push_back(cell ? machine.encoder.field_of(vector, cell, "len") : nullptr);
    for (int i = 0; cell && i < elements_shown; ++i)
      row.cells.push_back(machine.terms.select(
          {machine.encoder.field_of(vector, cell, "contents"), machine.terms.integer(i)}));
  }
  explanation.rows.push_back(std::move(row));
}

void add_readings(Explanation& explanation, Machine& machine, Term failed) {
  if (!explanation.condition) return;
  std::vector<State> states = std::move(explanation.states);
  const Expr* part = failed ? narrowed(machine, *explanation.condition, failed, states) : nullptr;
  if (!part) part = explanation.condition;
  if (part != explanation.condition)
    explanation.related.emplace_back(part->span, "this is the part that fails");
  const Expr* shown = part;
  for (; shown->kind == Kind::forall; shown = shown->operands.back()) {
    for (const Variable* variable : shown->bound) {
      const Term witness = machine.encoder.fresh(*variable, states[0].types);
      for (State& state : states) state.locals[variable] = witness;
    }
  }
  if (shown != part)
    explanation.focus = machine.terms.negation(machine.value(*shown, states.back()));
  read(explanation, machine, *shown, states, false);
}

void add_globals(Explanation& explanation, Machine& machine, const VariableSet& globals,
                 const std::vector<Store>& stores) {
  for (const Variable* global : globals) {
    Explanation::Row row{global->name, {}};
    for (const Store& store : stores) row.cells.push_back(store[global]);
    add_cells(explanation, machine, row);
  }
}

void add_variables(Explanation& explanation, Machine& machine, const std::string& prefix,
                   const std::vector<Variable*>& variables, const std::vector<TermList>& columns) {
  for (std::size_t i = 0; i < variables.size(); ++i) {
    TermList cells(explanation.columns.size());
    for (std::size_t column = 0; column < columns.size(); ++column)
      cells[column] = columns[column].empty() ? nullptr : columns[column][i];
    add_row(explanation, machine, {prefix + variables[i]->name, std::move(cells)});
  }
}

void add_steps(Explanation& explanation, Machine& machine, const Fragment& fragment,
               const VariableSet& globals) {
  for (const Write& write : fragment.writes) {
    if (globals.contains(write.global))
      explanation.steps.push_back({write.step, machine.paths.since(nullptr, write.decisions)});
  }
}

TermList probes_of(const Explanation& explanation) {
  TermList probes;
  for (const Explanation::Step& step : explanation.steps) probes.push_back(step.taken);
  for (const Explanation::Row& row : explanation.rows) {
    probes.insert(probes.end(), row.indices.begin(), row.indices.end());
    std::ranges::copy_if(row.cells, std::back_inserter(probes),
                         [](Term cell) { return cell != nullptr; });
  }
  return probes;
}

std::vector<std::vector<std::string>> rows_of(const Explanation& explanation,
                                              const std::vector<std::string>& values) {
  std::vector<std::vector<std::string>> rows;
  auto value = values.begin() + std::ssize(explanation.steps);
  for (const Explanation::Row& row : explanation.rows) {
    std::vector<std::string> line{row.name};
    for (std::size_t i = 0; i < row.indices.size(); ++i) line[0] += (i ? ", " : "[") + *value++;
    if (!row.indices.empty()) line[0] += ']';
    for (std::size_t i = 0; i < row.cells.size();) {
      const int width = !row.cells[i] ? 0 : row.is_vector ? 1 + elements_shown : 1;
      line.push_back(width == 0 ? ""
                                : report::shortened(row.is_vector ? vector_shown(value) : *value,
                                                    widest_value));
      value += width;
      i += std::max(width, 1);
    }
    if (std::ranges::count(rows, line) == 0) rows.push_back(std::move(line));
  }
  return rows;
}

report::Finding finding_of(const Explanation& explanation, const std::vector<std::string>& values,
                           const Sources& sources) {
  report::Finding finding{.message = explanation.message,
                          .where = sources.locate(explanation.where),
                          .label = explanation.label,
                          .notes = explanation.notes};
  auto value = values.begin();
  std::vector<Span> taken;
  for (const Explanation::Step& step : explanation.steps) {
    if ((values.empty() || *value++ != "false") && std::ranges::count(taken, step.span) == 0)
      taken.push_back(step.span);
  }
  if (explanation.blames_step)
    finding.message.insert(
        0, taken.empty() ? "a step " : fmt::format("`{}` ", sources.quote(taken.back())));
  for (Span step : taken) {
    if (step != explanation.where)
      finding.related.push_back({sources.locate(step), "the state changes here"});
  }
  for (const auto& [span, text] : explanation.related)
    finding.related.push_back({sources.locate(span), text});
  if (values.empty() || explanation.rows.empty()) return finding;

  std::vector<std::vector<std::string>> table = rows_of(explanation, values);
  table.insert(table.begin(), explanation.columns);
  table[0].insert(table[0].begin(), "");
  finding.evidence = report::table(table);
  return finding;
}

}  // namespace seriatim::civl
