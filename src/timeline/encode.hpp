#pragma once

#include <string>

#include "seriatim/timeline.hpp"

namespace seriatim::page {

// The bytes that web/src/data.ts reads. Throws std::out_of_range if an index names no lane or bar.
std::string encode(const Timeline& timeline);

}  // namespace seriatim::page
