#include "check/explain/explain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "check/validate.hpp"
#include "report/wording.hpp"

namespace seriatim::checking {
namespace {

constexpr std::size_t widest_name = 60;
constexpr std::size_t most_named = 4;

// For when the model has nothing better to say.
std::string plain_sentence(const Story& story) {
  std::vector<Index> others(story.core.begin(), story.core.end());
  std::erase(others, story.culprit);
  const std::string culprit = story.name(story.culprit);
  if (others.size() > 4 * most_named) {
    return fmt::format(
        "{} is impossible: no legal order has room both for it and for {} that returned before it.",
        culprit, report::counted(others.size(), "operation"));
  }
  if (others.empty()) {
    return fmt::format(
        "{} is impossible: no order of the operations that began before it returned "
        "leads to a state that allows it.",
        culprit);
  }
  if (std::ranges::all_of(others, [&](Index op) { return story.precedes(op, story.culprit); })) {
    return fmt::format(
        "{} is impossible after {}, which finished before it began, whatever else took "
        "effect.",
        culprit, story.list(others));
  }
  return fmt::format("{} cannot be put in any legal order with {}, whatever else took effect.",
                     culprit, story.list(others));
}

}  // namespace

std::string Story::list(std::span<const Index> ops) const {
  const std::size_t named = ops.size() > most_named ? most_named - 1 : ops.size();
  std::string text;
  for (std::size_t i = 0; i < named; ++i) {
    text += (i == 0                ? ""
             : i + 1 == ops.size() ? " and "
                                   : ", ") +
            name(ops[ops.size() - named + i]);
  }
  if (named == ops.size()) return text;
  return fmt::format("{} and {}", text, report::counted(ops.size() - named, "other"));
}

Explanation explain(const Violation& violation, const Decision& decision, Meter& meter,
                    std::vector<Index>& order) {
  const auto& [subject, ids, task, object, has_siblings] = violation;
  const auto places_of = [&violation](std::span<const Index> ops) {
    std::vector<Index> places;
    for (const Index op : ops) places.push_back(violation.ids[op]);
    return places;
  };
  Shrunk shrunk = shrink(violation, decision, meter);
  const Index culprit = shrunk.core.back();
  std::ranges::sort(shrunk.core);

  // An order that came from a loosened task may go wrong before its end.
  Meter unlimited;
  std::vector<Index> found = places_of(shrunk.order);
  found.resize(legal_length(subject, found, unlimited));
  shrunk.order.resize(found.size());
  if (found.size() > order.size()) order = std::move(found);

  std::vector<Index> context;
  const auto name = [&](Index op) {
    if (!std::ranges::binary_search(shrunk.core, op) && std::ranges::count(context, op) == 0) {
      context.push_back(op);
    }
    const Index id = violation.ids[op];
    const std::string text = report::shortened(violation.subject.describe(id), widest_name);
    const std::uint32_t line = violation.subject.origin(id).line;
    return line != 0 ? fmt::format("{} (line {})", text, line) : fmt::format("{} (#{})", text, id);
  };
  const Story story{task, shrunk.core, culprit, name};
  Explanation explanation{.sentence = object.narrate(story),
                          .culprit = ids[culprit],
                          .operations = places_of(shrunk.core),
                          .states = possible_states(violation, shrunk.order, culprit),
                          .earliest = shrunk.earliest,
                          .minimal = shrunk.minimal};
  if (explanation.sentence.empty()) explanation.sentence = plain_sentence(story);
  if (const std::string key = subject.describe_key(ids[culprit]); !key.empty() && has_siblings) {
    explanation.sentence =
        fmt::format("on key {}, {}", report::shortened(key, widest_name), explanation.sentence);
  }
  std::ranges::sort(context);
  explanation.context = places_of(context);
  explanation.drawing = draw(subject, explanation);
  return explanation;
}

}  // namespace seriatim::checking
