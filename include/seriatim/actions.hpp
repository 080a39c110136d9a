#pragma once

#include <string>

#include "seriatim/models.hpp"

namespace seriatim {

// The atomic actions of a .civl file, as a model. An operation's `f` names a procedure whose action
// it must match. The globals start as their initialisers say, or as `start` does: an object with a
// member for each global that it sets.
//
// Throws ModelError for a fault in the file, and std::invalid_argument for an unfit `start`.
// Checking throws ModelError if the history uses an action that cannot be run.
AnyModel action_model(const std::string& path, const Value& start = {});

}  // namespace seriatim
