#pragma once

#include "civl/layers/layout.hpp"

namespace seriatim::civl {

// Reads the {:layer} attributes of Boogie's notation, and checks that each variable and action
// exists at every layer that uses it, and that ghost code writes only its own layer.
void read_layers(Program& program, Layout& layout, Diagnostics& diagnostics);

}  // namespace seriatim::civl
