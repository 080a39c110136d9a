// A timeline as columns of small numbers and of texts, which compress far better than records do.
// Bars are sorted by their start, and times become ranks in one sorted list of instants, so that
// the page has nothing to sort and loses no order to floating point.
#include "timeline/encode.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace seriatim::page {
namespace {

using Bar = Timeline::Bar;

constexpr std::size_t longest_text = 4000;

class Numbers {
 public:
  void add(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    bytes += static_cast<char>(number);
  }
  // The difference from the number before, with its sign in the lowest bit.
  void add_near_last(std::int64_t number) {
    add(number >= last_ ? (number - last_) * 2 : (last_ - number) * 2 - 1);
    last_ = number;
  }

  std::string bytes;

 private:
  std::int64_t last_ = 0;
};

class Texts {
 public:
  // A long text loses its middle: a state that grows changes at one end or the other.
  void add(std::string_view text, std::size_t most_bytes = longest_text) {
    const std::size_t start = bytes.size();
    if (text.size() <= most_bytes) {
      bytes += text;
    } else {
      bytes += text.substr(0, character_start(text, most_bytes / 2));
      bytes += " … ";
      bytes += text.substr(character_start(text, text.size() - most_bytes / 2));
    }
    std::replace(bytes.begin() + static_cast<std::ptrdiff_t>(start), bytes.end(), '\0', ' ');
    bytes += '\0';
  }

  std::string bytes;

 private:
  static std::size_t character_start(std::string_view text, std::size_t index) {
    while (index > 0 && (text[index] & 0xC0) == 0x80) --index;
    return index;
  }
};

// Gives each distinct name a number, in order of appearance.
class Names {
 public:
  std::uint32_t number_of(std::string_view name) {
    const auto [entry, is_new] = numbers_.try_emplace(name, numbers_.size());
    if (is_new) texts.add(name);
    return entry->second;
  }

  Texts texts;

 private:
  absl::flat_hash_map<std::string_view, std::uint32_t> numbers_;
};

class Encoder {
 public:
  explicit Encoder(const Timeline& timeline) : timeline_(timeline) {
    for (const Bar& bar : timeline.bars) {
      if (bar.lane >= timeline.lanes.size()) throw std::out_of_range("a bar's lane does not exist");
    }
    // The page draws an annotation as a bar, in a lane after those of the clients.
    for (const Timeline::Annotation& note : timeline.annotations) {
      const auto lane = timeline.lanes.size() + annotation_lanes_.number_of(note.lane);
      annotations_.push_back(
          {static_cast<std::uint32_t>(lane), note.start, note.end, note.label, "", note.details});
    }
    sort_bars();
  }

  std::string encode() {
    write_heading();
    write_times();
    write_bars();
    write_orders();
    return std::move(out_);
  }

 private:
  const Bar& bar(std::size_t index) const {
    const std::size_t operations = timeline_.bars.size();
    return index < operations ? timeline_.bars[index] : annotations_[index - operations];
  }

  void sort_bars() {
    by_start_.resize(timeline_.bars.size() + annotations_.size());
    std::iota(by_start_.begin(), by_start_.end(), 0);
    std::ranges::stable_sort(by_start_, {}, [&](std::uint32_t index) { return bar(index).start; });
    position_.resize(by_start_.size());
    for (std::uint32_t position = 0; position < by_start_.size(); ++position) {
      const Bar& next = bar(by_start_[position]);
      position_[by_start_[position]] = position;
      instants_.push_back(next.start);
      if (next.end) instants_.push_back(*next.end);
    }
    std::ranges::stable_sort(instants_);
    instants_.erase(std::unique(instants_.begin(), instants_.end()), instants_.end());
  }

  void write(const auto&... columns) {
    for (const std::string* bytes : {&columns.bytes...}) {
      Numbers length;
      length.add(bytes->size());
      out_.append(length.bytes).append(*bytes);
    }
  }

  void write_heading() {
    Texts heading;
    heading.add(timeline_.title);
    heading.add(name_of(timeline_.verdict));
    heading.add(timeline_.headline);
    heading.add(std::to_string(instants_.empty() ? 0 : instants_.front()));
    Texts lanes;
    for (const std::string& lane : timeline_.lanes) lanes.add(lane);
    Numbers blamed;
    for (const std::uint32_t index : timeline_.blamed) blamed.add(position_.at(index));
    write(heading, lanes, annotation_lanes_.texts, blamed);
  }

  void write_times() {
    Numbers gaps;
    for (std::size_t rank = 0; rank < instants_.size(); ++rank) {
      const std::int64_t before = instants_[rank > 0 ? rank - 1 : 0];
      gaps.add(static_cast<std::uint64_t>(instants_[rank]) - static_cast<std::uint64_t>(before));
    }
    Numbers starts;
    Numbers lengths;  // In instants, both ends included; zero if it never returned.
    auto start = instants_.begin();
    for (const std::uint32_t index : by_start_) {
      const Bar& next = bar(index);
      while (*start < next.start) ++start;
      starts.add_near_last(start - instants_.begin());
      lengths.add(next.end ? std::lower_bound(start, instants_.end(), *next.end) - start + 1 : 0);
    }
    write(gaps, starts, lengths);
  }

  void write_bars() {
    Numbers lanes;
    Numbers lines;
    Numbers keys;
    Names key_names;
    Texts labels;
    Texts details;
    for (const std::uint32_t index : by_start_) {
      const Bar& next = bar(index);
      lanes.add(next.lane);
      lines.add_near_last(next.line);
      keys.add(key_names.number_of(next.key));
      labels.add(next.label, room_for_each_text());
      details.add(next.details, room_for_each_text());
    }
    write(lanes, lines, keys, key_names.texts, labels, details);
  }

  void write_orders() {
    Numbers sizes;
    Numbers steps;
    Numbers illegal;
    Texts states;
    for (const Timeline::Order& order : timeline_.orders) {
      sizes.add(order.steps.size());
      sizes.add(order.illegal_next.size());
      states.add(order.initial_state);
      for (const Timeline::Order::Step& step : order.steps) {
        steps.add_near_last(position_.at(step.bar));
        states.add(step.state_after, room_for_each_text());
      }
      for (const std::uint32_t index : order.illegal_next) illegal.add(position_.at(index));
    }
    write(sizes, steps, illegal, states);
  }

  // Keeps each column within what a browser holds in one string.
  std::size_t room_for_each_text() const {
    return std::clamp<std::size_t>((std::size_t{64} << 20) / by_start_.size(), 32, longest_text);
  }

  const Timeline& timeline_;
  Names annotation_lanes_;
  std::vector<Bar> annotations_;
  std::vector<std::uint32_t> by_start_;
  std::vector<std::uint32_t> position_;  // The inverse of `by_start_`.
  std::vector<std::int64_t> instants_;
  std::string out_;
};

}  // namespace

std::string encode(const Timeline& timeline) { return Encoder(timeline).encode(); }

}  // namespace seriatim::page
