#pragma once

#include <string>

#include "check/collection.hpp"
#include "check/object.hpp"

namespace seriatim::checking {

// See Object::narrate.
std::string narrate_collection(const Collection& collection, const Story& story);

}  // namespace seriatim::checking
