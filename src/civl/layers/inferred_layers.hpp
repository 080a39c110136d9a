#pragma once

#include "civl/layers/layout.hpp"

// The paper's notation names no layers. These stages, in order, work them out.
namespace seriatim::civl {

// Gives each step a statement of its own, each conjunct a clause of its own, and each procedure
// with no body an action.
void spell_out_steps(Program& program, Diagnostics& diagnostics);

// Places procedures, actions, globals and clauses.
void infer_layers(Program& program, Layout& layout);

// Checks each `modifies` that is written against what is inferred.
void check_modifies(const Layout& layout, Diagnostics& diagnostics);

// Builds the graphs in which helpers are in line.
void flatten(Layout& layout, Diagnostics& diagnostics);

VariableSet globals_mentioned(const Statements& statements);

}  // namespace seriatim::civl
