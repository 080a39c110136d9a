#pragma once

#include <string>
#include <vector>

#include "civl/logic/machine.hpp"

namespace seriatim::civl {

// How to tell a user of an obligation that fails. The terms get their values from a model.
struct Explanation {
  struct Row {
    std::string name;
    TermList cells;         // One for each column; null for a blank.
    TermList indices = {};  // Their values follow the name, in brackets.
    // Then each cell is several terms: its length, and its first few elements.
    bool is_vector = false;
  };
  struct Step {
    Span span;
    Term taken;
  };

  Span where;
  std::string message;
  std::string label = {};
  std::vector<std::pair<Span, std::string>> related = {};
  std::vector<std::string> notes = {};

  // What is false in the last of the states, which are the columns.
  const Expr* condition = nullptr;
  std::vector<State> states = {};

  std::vector<std::string> columns = {};
  std::vector<Row> rows = {};
  Term focus = nullptr;  // A further fact, which picks out values for quantified variables.
  // Those on the failing path are labelled. If `blames_step`, the last is the message's subject.
  std::vector<Step> steps = {};
  bool blames_step = false;
};

// Adds a row for each variable, cell and field that the condition reads. If the conjunct that fails
// is known, it narrows down to that, even inside functions.
void add_readings(Explanation& explanation, Machine& machine, Term failed = nullptr);

// A row, unless it is there already or there are too many.
void add_row(Explanation& explanation, Machine& machine, Explanation::Row row);

// Rows for the globals, with a column for each store. Of a map, the cells that were written.
void add_globals(Explanation& explanation, Machine& machine, const VariableSet& globals,
                 const std::vector<Store>& stores);

// Rows for the variables. Each column has a value for all of them, or for none.
void add_variables(Explanation& explanation, Machine& machine, const std::string& prefix,
                   const std::vector<Variable*>& variables, const std::vector<TermList>& columns);

// The steps of the fragment that change any of the globals.
void add_steps(Explanation& explanation, Machine& machine, const Fragment& fragment,
               const VariableSet& globals);

// The terms whose values `finding_of` needs, in order.
TermList probes_of(const Explanation& explanation);

// Each row's name and cells.
std::vector<std::vector<std::string>> rows_of(const Explanation& explanation,
                                              const std::vector<std::string>& values);

// `values` is empty if there is no model.
report::Finding finding_of(const Explanation& explanation, const std::vector<std::string>& values,
                           const Sources& sources);

}  // namespace seriatim::civl
