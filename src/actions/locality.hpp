#pragma once

#include "actions/specification.hpp"

namespace seriatim::actions {

// If each operation of the history touches the globals only as `map[k]`, for one of its own inputs
// k, a specialist that makes each k an independent object; otherwise null. Both arguments must
// outlive it.
models::Specialist keyed_specialist(const Specification& specification, const History<>& history);

}  // namespace seriatim::actions
