#include "runtime/explain/suppressions.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "runtime/machine/modules.hpp"

namespace seriatim::runtime {

namespace {

bool matches(const std::string& pattern, const std::string& name) {
  std::string escaped = "*";
  for (const char c : pattern) escaped += c == '*' ? std::string("*") : std::string{'\\', c};
  return fnmatch((escaped + "*").c_str(), name.c_str(), 0) == 0;
}

}  // namespace

bool is_suppressed(const ExploreOptions& options, const Stack& stack, const std::string& variable) {
  std::vector<std::string> names = {variable};
  for (const Frame& frame : Symbols::get().frames_of(stack))
    names.insert(names.end(), {frame.function, frame.file});
  // libstdc++'s tables of characters are filled by whichever threads need them, each with the same.
  std::vector<std::string> patterns = options.suppressions;
  patterns.emplace_back("std::ctype<char>::narrow");
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return std::ranges::any_of(names,
                               [&](const std::string& name) { return matches(pattern, name); });
  });
}

bool suppress(const Machine& machine, Recorder& recorder, Lessons& lessons) {
  const Failure& race = machine.failure;
  if (race.kind != "data-race") return false;
  if (!is_suppressed(machine.options, recorder.stack_of(race.access, false),
                     recorder.names().of(race.bytes).text) &&
      !is_suppressed(machine.options, recorder.stack_of(race.earlier, true))) {
    return false;
  }

  const Lessons before = lessons;
  for (const Party& party : {race.access, race.earlier}) {
    if (party.is_atomic) continue;
    std::vector<std::uint64_t>& code = party.is_scalar ? lessons.racy_code : lessons.ignored_code;
    const std::uint64_t offset = party.pc - modules.executable_base;
    if (std::ranges::count(code, offset) == 0) code.push_back(offset);
  }
  return lessons != before;
}

}  // namespace seriatim::runtime
