#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "seriatim/verdict.hpp"

namespace seriatim {

// What the HTML page draws: the operations of a history, or the steps of a schedule.
// Every string is shown as plain text.
struct Timeline {
  struct Bar {
    std::uint32_t lane = 0;  // An index into `lanes`.
    std::int64_t start = 0;
    std::optional<std::int64_t> end = std::nullopt;  // Absent if it never returned.
    std::string label = {};                          // "read → 3"
    std::string key = {};                            // The independent object that it acts on.
    std::string details = {};                        // Metadata or source text, shown on hover.
    std::uint32_t line = 0;                          // In the input; zero if there is none.
  };

  // One linearization of one key's operations, whole or as far as it goes.
  struct Order {
    struct Step {
      std::uint32_t bar = 0;  // An index into `bars`.
      std::string state_after = {};
    };
    std::string initial_state = {};
    std::vector<Step> steps = {};
    // For a partial order, the bars that could come next in time but that the model rejects.
    std::vector<std::uint32_t> illegal_next = {};
  };

  // Something that happened around the operations, such as a network partition.
  struct Annotation {
    std::string lane = {};  // Annotations with the same name share a lane of their own.
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::string label = {};
    std::string details = {};
  };

  std::string title = {};
  Verdict verdict = Verdict::unknown;
  std::string headline = {};  // The one-sentence cause, or what was shown.
  std::vector<std::string> lanes = {};
  std::vector<Bar> bars = {};
  std::vector<Order> orders = {};  // Of a key's several partial orders, the longest comes first.
  std::vector<Annotation> annotations = {};
  // The bars to blame. The page opens on them, and the first is the one that failed.
  std::vector<std::uint32_t> blamed = {};
};

// The page, as one file that needs no network.
std::string to_html(const Timeline& timeline);

// Writes the page whole or not at all. Throws std::system_error.
void write_html(const Timeline& timeline, const std::string& path);

}  // namespace seriatim
