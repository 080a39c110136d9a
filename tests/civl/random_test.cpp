#include <fmt/core.h>

#include <filesystem>
#include <random>
#include <set>

#include "seriatim/prove.hpp"
#include "support/support.hpp"

namespace seriatim::testing {
namespace {

// Small programs whose annotations are guesses, so that some are right and most are nearly so.
class Author {
 public:
  explicit Author(unsigned seed) : random_(seed) {}

  std::string program() {
    std::string text = "var x: int := 0;\nvar y: int := 0;\n";
    if (chance(4)) text += fmt::format("invariant {};\n", pick({"x >= 0", "y >= 0", "x >= y"}));
    text += fmt::format("procedure A() returns (r: int) {} [{}];\n", mover(), action());
    text += fmt::format("procedure B() returns (r: int) {} [{}];\n", mover(), action());
    if (chance(2)) {
      const std::string effect = action();
      text += fmt::format("procedure C() returns (r: int) atomic [{}];\n", effect);
      text += fmt::format("procedure D() returns (r: int) {} [{}]; {{ {} }}\n", mover(),
                          chance(4) ? action() : effect,
                          pick({"r := C();", "yield; r := C(); yield;",
                                "r := C(); yield; r := C();", "r := A(); yield; r := C();",
                                "while (*) { yield; } r := C();", "r := C(); r := B();"}));
      callees_.emplace_back("D");
    }
    text += fmt::format("procedure Child() requires {}; {{ var t := 0; {} }}\n", claim(), step());
    text += fmt::format("procedure Main() requires {}; {{ var t := 0; {} }}\n",
                        pick({"true", "x >= 0", "x >= 0 && y >= 0"}), statements(1));
    return text;
  }

 private:
  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  std::string pick(const std::vector<std::string>& words) {
    return words[random_() % words.size()];
  }
  std::string mover() { return chance(2) ? "atomic" : pick({"right", "left", "both"}); }
  std::string claim() {
    return pick({"true", "true", "x >= 0", "x >= 0", "y >= 0", "x >= 1", "x >= y", "y <= 1"});
  }

  std::string action() {
    return pick({"r := x;", "r := 0; x := x + 1;", "r := 0; x := x + 1;", "r := 0; y := y + 1;",
                 "r := 0; assume y > 0; y := y - 1;", "r := 0; assert x >= 0;", "r := y; y := 1;",
                 "r := 0;", "r := 0; x := x - 1;"});
  }

  std::string step() {
    if (chance(2)) return fmt::format("t := {}();", pick(callees_));
    return pick({"x := x + 1;", "t := x;", "y := x;", "assert x >= 0;", "assert t >= 0;",
                 "assert x >= t;", "assume t > 0;", "x := t + 1;"});
  }

  std::string statements(int depth) {
    std::string text;
    for (unsigned count = 1 + random_() % 3; count > 0; --count) {
      if (depth > 0 && chance(5)) {
        text += fmt::format("{} {{ {} }} ",
                            pick({"if (t > 0)", "while (*)", "while (*) invariant x >= 0;"}),
                            statements(depth - 1));
      } else {
        text += chance(8) ? "async call Child(); " : step() + ' ';
      }
      if (!chance(5)) text += fmt::format("yield {}; ", chance(5) ? "x >= t" : claim());
    }
    return text;
  }

  std::mt19937 random_;
  std::vector<std::string> callees_{"A", "B"};
};

TEST(RandomPrograms, NoneThatIsProvedHasAFailingExecution) {
  const char* wanted = std::getenv("SERIATIM_RANDOM_PROGRAMS");
  const unsigned count = wanted ? std::stoul(wanted) : 250;
  unsigned proved = 0;
  unsigned refuted = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    const ProgramText program{"random.civl", Author(seed).program()};
    const Verdict verdict = prove({program}, {.search_threads = 0, .limits = {.jobs = 1}}).verdict;
    ASSERT_NE(verdict, Verdict::error) << program.text;
    // A few of the others show that the search finds what there is to find.
    if (verdict != Verdict::holds && refuted >= 10) continue;
    const ProofResult searched = prove(
        {program},
        {.search_threads = 2, .search_steps = 4, .always_search = true, .limits = {.jobs = 1}});
    ASSERT_FALSE(verdict == Verdict::holds && searched.schedule) << program.text << searched.text;
    proved += verdict == Verdict::holds;
    refuted += searched.schedule.has_value();
  }
  EXPECT_GE(proved, count / 25);
  EXPECT_GE(refuted, 10U);
}

// Every stage before the solver runs, on text that is cut, spliced and scrambled.
TEST(Fuzzing, NoTextCrashesTheProver) {
  std::vector<ProgramText> samples;
  for (const char* folder : {"examples/prove", "tests/civl/programs"}) {
    for (const auto& entry : std::set<std::filesystem::path>(
             std::filesystem::directory_iterator(source_path(folder)), {})) {
      if (entry.extension() != ".civl" && entry.extension() != ".bpl") continue;
      const std::string text = system::read_file(entry);
      const std::size_t first = text.find("////");
      if (first == std::string::npos) samples.push_back({entry, text});
      for (std::size_t at = first, next = 0; at != std::string::npos; at = next) {
        next = text.find("////", at + 4);
        samples.push_back({entry, text.substr(0, first) + text.substr(at, next - at)});
      }
    }
  }
  const char* wanted = std::getenv("SERIATIM_FUZZ_RUNS");
  std::mt19937 random(1);
  const auto piece_of = [&](const std::string& text) {
    const char* separators = random() % 2 ? " (,)" : ";\n";
    const std::size_t from =
        std::min(text.find_first_of(separators, random() % text.size()), text.size() - 1) + 1;
    return std::pair(from, std::min(text.find_first_of(separators, from), text.size()) - from +
                               (*separators == ';'));
  };
  for (unsigned run = wanted ? std::stoul(wanted) : 2000; run > 0; --run) {
    ProgramText program = samples[random() % samples.size()];
    for (unsigned edits = 1 + random() % 2; edits > 0; --edits) {
      const std::string donor =
          random() % 4 ? program.text : samples[random() % samples.size()].text;
      const auto [from, length] = piece_of(donor);
      const auto [at, replaced] = piece_of(program.text);
      program.text.replace(at, random() % 3 ? replaced : 0,
                           random() % 5 ? donor.substr(from, length)
                                        : std::string(random() % 2, static_cast<char>(random())));
    }
    const ProofResult result = prove({program}, {.solver = "true"});
    ASSERT_EQ(result.verdict, Verdict::error) << program.text;
  }
}

}  // namespace
}  // namespace seriatim::testing
