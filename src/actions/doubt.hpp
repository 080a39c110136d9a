#pragma once

#include "actions/specification.hpp"

namespace seriatim::actions {

// Does what `inner` does, which may be null, and doubts a violation that some unspecified value
// might explain.
models::Specialist doubting(const Specification& specification, const History<>& history,
                            models::Specialist inner);

}  // namespace seriatim::actions
