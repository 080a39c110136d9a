#pragma once

#include "actions/specification.hpp"

namespace seriatim::actions {

// If the operations of the history act as those of a queue or a stack, a specialist that brings
// that collection's monitors; otherwise null. Both arguments must outlive it.
models::Specialist collection_specialist(const Specification& specification,
                                         const History<>& history);

}  // namespace seriatim::actions
