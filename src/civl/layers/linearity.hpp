#pragma once

#include "civl/layers/layout.hpp"

namespace seriatim::civl {

// Checks that permissions move and are never copied, and records in each graph which locals hold
// theirs at each point. Only those may be assumed disjoint.
void check_linearity(Layout& layout, Diagnostics& diagnostics);

// Whether a parameter holds permissions when its procedure starts, and when it returns.
bool held_on_entry(const Variable& parameter);
bool held_on_exit(const Variable& parameter);
VariableSet parameters_held(const Layout& layout, const Procedure& procedure,
                            bool (*is_held)(const Variable&));

}  // namespace seriatim::civl
