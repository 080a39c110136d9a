// The forms in which a result is handed on: as text, as one order, and as the page's data.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "check/object.hpp"
#include "report/wording.hpp"

namespace seriatim {
namespace {

using detail::Index;
using detail::Subject;

constexpr std::size_t widest_label = 200;

void add_bars(const Subject& subject, Timeline& timeline) {
  std::map<Value, std::uint32_t> lanes;
  for (Index id = 0; id < subject.size(); ++id) lanes.try_emplace(subject.origin(id).process);
  for (auto& [process, lane] : lanes) {
    lane = static_cast<std::uint32_t>(timeline.lanes.size());
    timeline.lanes.emplace_back(process.is_string() ? process.text() : process.to_json());
  }
  timeline.bars.reserve(subject.size());
  for (Index id = 0; id < subject.size(); ++id) {
    const auto [call, ret] = subject.interval(id);
    const auto [process, metadata, line] = subject.origin(id);
    timeline.bars.push_back({.lane = lanes[process],
                             .start = call,
                             .end = ret == never ? std::nullopt : std::optional(ret),
                             .label = subject.describe(id),
                             .key = subject.describe_key(id),
                             .details = metadata.is_null() || metadata.is_string()
                                            ? std::string(metadata.text())
                                            : metadata.to_json(),
                             .line = line});
  }
}

Timeline::Order order_of(const Subject& subject, const Partition& partition) {
  const std::unique_ptr<detail::Replay> replay = subject.replay();
  Timeline::Order order{.initial_state = replay->describe_state()};
  order.steps.reserve(partition.order.size());
  for (const Index id : partition.order) {
    if (!replay->step(id)) break;
    order.steps.push_back({id, report::shortened(replay->describe_state(), widest_label)});
  }
  return order;
}

// Of the operations that real time allows after the partial order, those that the model rejects.
std::vector<Index> illegal_next(const Subject& subject, const Timeline::Order& order,
                                std::vector<Index> rest) {
  constexpr std::size_t most_tried = 200;
  const std::unique_ptr<detail::Replay> replay = subject.replay();
  for (const Timeline::Order::Step& step : order.steps) replay->step(step.bar);
  Time first_return = never;
  for (const Index id : rest) first_return = std::min(first_return, subject.interval(id).ret);
  std::erase_if(rest, [&](Index id) { return subject.interval(id).call > first_return; });
  rest.resize(std::min(rest.size(), most_tried));
  std::erase_if(rest, [&](Index id) { return replay->clone()->step(id); });
  return rest;
}

}  // namespace

std::string to_string(const CheckResult& result) {
  std::string text(name_of(result.verdict));
  if (!result.reason.empty()) text += ": " + result.reason;
  text += '\n';
  if (!result.explanations.empty()) text += '\n' + result.explanations.front().drawing;
  return text;
}

// Each operation can take effect at the latest call among it and those before it.
std::vector<Index> detail::linearization(const Subject& subject, const CheckResult& result) {
  std::vector<std::pair<Time, Index>> points;
  for (const Partition& partition : result.partitions) {
    Time now = std::numeric_limits<Time>::min();
    for (const Index id : partition.order) {
      now = std::max(now, subject.interval(id).call);
      points.emplace_back(now, id);
    }
  }
  std::ranges::stable_sort(points, {}, &std::pair<Time, Index>::first);
  std::vector<Index> order;
  order.reserve(points.size());
  for (const auto& [time, id] : points) order.push_back(id);
  return order;
}

Timeline detail::timeline_of(const Subject& subject, const CheckResult& result) {
  Timeline timeline{.title = "History", .verdict = result.verdict, .headline = result.reason};
  if (result.verdict == Verdict::holds) {
    timeline.headline = fmt::format("The history of {} is linearizable.",
                                    report::counted(subject.size(), "operation"));
  }
  add_bars(subject, timeline);

  std::vector<bool> ordered(subject.size());
  for (const Partition& partition : result.partitions) {
    timeline.orders.push_back(order_of(subject, partition));
    for (const Timeline::Order::Step& step : timeline.orders.back().steps) ordered[step.bar] = true;
  }
  if (result.verdict == Verdict::violated) {
    const std::vector<Index> part_of = checking::partition_of(subject, subject.specialist().get());
    std::vector<std::vector<Index>> rest(result.partitions.size());
    for (Index id = 0; id < subject.size(); ++id) {
      if (ordered[id] || subject.interval(id).ret == never) continue;
      rest[part_of.empty() ? 0 : part_of[id]].push_back(id);
    }
    for (std::size_t part = 0; part < rest.size(); ++part) {
      if (result.partitions[part].verdict != Verdict::violated) continue;
      Timeline::Order& order = timeline.orders[part];
      order.illegal_next = illegal_next(subject, order, std::move(rest[part]));
    }
  }

  if (result.explanations.empty()) return timeline;
  const Explanation& explanation = result.explanations.front();
  timeline.blamed = {explanation.culprit};
  for (const auto& ids : {explanation.operations, explanation.context}) {
    std::ranges::remove_copy(ids, std::back_inserter(timeline.blamed), explanation.culprit);
  }
  return timeline;
}

}  // namespace seriatim
