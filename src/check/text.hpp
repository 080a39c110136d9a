#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "check/search/machine.hpp"
#include "check/task.hpp"

namespace seriatim::checking {

// The operations on one key of a key-value store.
struct Text {
  enum class Action : std::uint8_t { nothing, get, put, append };
  struct Access {
    Action action;
    std::string_view text;
    Index reading = none;  // For a get: its place in `readings`.
  };

  std::string_view start;
  std::vector<Access> accesses;
  std::vector<std::string_view> readings;  // What the gets returned: sorted, each once.
};

// Decides if each reading can be made from the puts and appends in only one way; otherwise it may
// still refute.
Decision monitor_text(const Text& text, const Task& task);

std::unique_ptr<Machine> text_machine(const Text& text, const Task& task);

}  // namespace seriatim::checking
