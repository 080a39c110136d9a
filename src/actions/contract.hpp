#pragma once

#include "civl/syntax/program.hpp"

namespace seriatim::actions {

// Makes the contract of a procedure that has an action and no body part of that action, as a proof
// does: it asserts the precondition first, and assumes the postcondition wherever it ends.
void join_contract_to_action(civl::Program& program, const civl::Procedure& primitive);

}  // namespace seriatim::actions
