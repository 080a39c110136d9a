// Writes the pages that web/tests opens into the folder that it is given.
#include <random>
#include <string>

#include "seriatim/timeline.hpp"

namespace {

using seriatim::Timeline;
using seriatim::Verdict;

Timeline stale_read() {
  constexpr std::int64_t epoch = 1'800'000'000'000'000'001;  // Past what a double holds exactly.
  return {.title = "stale.jsonl",
          .verdict = Verdict::violated,
          .headline = "read → 3 (line 4) is stale",
          .lanes = {"client 0", "client 1", "client 2"},
          .bars = {{1, epoch + 50, epoch + 60, "read → 3", "a", "node n2", 4},
                   {0, epoch, epoch + 10, "write 3", "a", "", 1},
                   {0, epoch + 20, epoch + 30, "write 4", "a", "", 2},
                   {2, epoch + 25, std::nullopt, "write 9", "b", "", 3},
                   {0, epoch + 55, epoch + 9000, "read → 9", "b", "", 5}},
          .orders = {{"null", {{1, "3"}, {2, "4"}}, {0}}, {"null", {{3, "9"}, {4, "9"}}}},
          .annotations = {{"nemesis", epoch + 15, epoch + 58, "partition", "n1 | n2"}},
          .blamed = {0, 2}};
}

Timeline markup() {
  const std::string text =
      "</script><img src=x onerror=\"document.title='run'\">\xff$& TIMELINE_DATA";
  return {.title = text,
          .verdict = Verdict::violated,
          .headline = text,
          .lanes = {text},
          .bars = {{0, 0, 1, text, text, text + std::string(1, '\0') + "after", 1}},
          .orders = {{text, {{0, text}}}},
          .blamed = {0}};
}

// Twenty clients write distinct values, and the failure is far from either end.
Timeline million() {
  constexpr std::uint32_t operations = 1'000'000;
  constexpr std::uint32_t clients = 20;
  constexpr std::uint32_t failure = 700'001;
  Timeline timeline{.title = "million", .verdict = Verdict::violated, .orders = {{"null"}}};
  for (std::uint32_t lane = 0; lane < clients; ++lane)
    timeline.lanes.push_back(std::to_string(lane));
  std::mt19937 random(1);
  for (std::uint32_t index = 0; index < operations; ++index) {
    const std::string value = std::to_string(index / 2);
    const std::int64_t effect = std::int64_t{index} * 100;
    timeline.bars.push_back({index % clients, effect - static_cast<int>(random() % 900),
                             effect + static_cast<int>(random() % 900),
                             (index % 2 ? "read → " : "write ") + value, "", "", index + 1});
    if (index < failure) timeline.orders[0].steps.push_back({index, value});
  }
  timeline.orders[0].illegal_next = timeline.blamed = {failure};
  return timeline;
}

}  // namespace

int main(int, char** argv) {
  const std::string folder = argv[1];
  write_html(stale_read(), folder + "/stale.html");
  write_html(markup(), folder + "/markup.html");
  write_html(million(), folder + "/million.html");
  write_html(Timeline{.title = "empty"}, folder + "/empty.html");
}
