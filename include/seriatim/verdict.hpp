#pragma once

#include <string_view>

namespace seriatim {

// In rising order of how badly a caller needs to hear of it.
enum class Verdict {
  holds,     // Shown, completely.
  unknown,   // Neither shown nor refuted: cut short, bounded or not modelled.
  violated,  // Refuted, with evidence.
  error,     // Bad usage or input.
};

constexpr Verdict worst(Verdict a, Verdict b) { return a < b ? b : a; }

constexpr std::string_view name_of(Verdict verdict) {
  constexpr std::string_view names[] = {"holds", "unknown", "violated", "error"};
  return names[static_cast<int>(verdict)];
}

constexpr int exit_status(Verdict verdict) {
  constexpr int statuses[] = {0, 3, 1, 2};
  return statuses[static_cast<int>(verdict)];
}

}  // namespace seriatim
