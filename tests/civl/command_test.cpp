#include <signal.h>
#include <sys/stat.h>

#include <filesystem>

#include "support/support.hpp"

namespace seriatim::testing {
namespace {

constexpr const char* right = R"(var x: int;
procedure Double() requires x > 0; ensures x > 1; { yield x > 0; x := 2 * x; }
)";
constexpr const char* wrong = R"(var x: int;
procedure Wait() requires x > 0; { yield x > 0; }
procedure Spoil() { x := x - 1; }
)";

class Prove : public ::testing::Test {
 protected:
  system::Launch launch(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {build_path("bin/seriatim"), "prove"});
    return {.command = std::move(arguments),
            .environment = {"XDG_CACHE_HOME=" + scratch / "cache"}};
  }
  system::Finished prove(std::string_view text, std::vector<std::string> options = {}) const {
    options.push_back(scratch.write("a program é.civl", text));
    return system::run(launch(std::move(options)), system::Budget({}));
  }
  // A solver that gives its version, and does `on_query` when it is asked anything else.
  std::string solver(const std::string& version, const std::string& on_query) const {
    const std::string path = scratch.write(
        "solver",
        "#!/bin/sh\nwhile read -r line; do case $line in\n*:version*) echo '(:version \"" +
            version + "\")';;\n*check-sat*) " + on_query +
            ";;\nesac\ncase $line in *echo*) echo 'end of answer';; esac; done\n");
    chmod(path.c_str(), 0700);
    return path;
  }
  static void expect(const system::Finished& finished, int status,
                     std::initializer_list<std::string_view> parts) {
    EXPECT_EQ(finished.status, status) << finished.output;
    for (std::string_view part : parts) EXPECT_TRUE(contains(finished.output, part));
  }

  Scratch scratch;
};

TEST_F(Prove, InterferenceNamesTheStepAndThePredicateAndShowsASchedule) {
  expect(prove(wrong, {"--html", scratch / "page.html"}), 1,
         {"`x := x - 1` in `Spoil` can break `x > 0`", "x │ 1      │ 0", "the program is wrong",
          "thread 2", "✗ yield x > 0"});
  EXPECT_TRUE(contains(system::read_file(scratch / "page.html"), "<canvas"));
}

TEST_F(Prove, AWeakAnnotationHasNoSchedule) {
  expect(prove("var x: int := 0; procedure P() requires x >= 0; { yield; assert x >= 0; yield; x "
               ":= x + 1; }"),
         1, {"no execution found that fails", "too weak"});
}

TEST_F(Prove, AMissingYieldShowsTheMoversAndTheLostUpdate) {
  expect(prove("var x: int; procedure Inc() atomic [x := x + 1;]; { var t := x; x := t + 1; }"), 1,
         {"yield before this step", "var t := x │ non-mover", "the program is wrong"});
}

TEST_F(Prove, ValuesAreThoseOfTheConjunctThatFails) {
  expect(prove("var m: [int]int; function Fine(a: [int]int): bool { a[0] >= 0 && (forall i :: i > "
               "8 ==> a[i] == 0) }\n"
               "procedure P() ensures Fine(m); { m := MapConst(0)[9 := 4]; }"),
         1, {"this is the part that fails", "i    │ 9", "a[i] │ 4"});
}

TEST_F(Prove, VectorsAreShownAndSearched) {
  expect(prove("var v: Vec int := Vec_Empty(); procedure Push() atomic [v := Vec_Append(v, 1);]; { "
               "v := Vec_Append(v, 2); }"),
         1, {"the program is wrong", "v │ []     │ [2]   │ [1]"});
}

TEST_F(Prove, JsonCountsObligationsAndListsWhatIsTrusted) {
  expect(prove("const n: int; axiom n > 0; procedure Get() returns (v: int); procedure P() { var v "
               ":= Get(); assume v > 0; }",
               {"--json", "--stats"}),
         0,
         {R"("verdict":"holds")", R"("obligations":)", R"("statistics":)", "axiom n > 0",
          "procedure Get, which has no body", "assume v > 0"});
}

TEST_F(Prove, AssumedTerminationIsListed) {
  constexpr const char* spins =
      "var x: int := 0; invariant x == 0; procedure P() { x := 1; while (true) { } }";
  expect(prove(spins), 3, {"this loop may not end"});
  expect(prove(spins, {"--assume-termination"}), 0,
         {"trusted: that `while (true)` comes to an end"});
}

TEST_F(Prove, AssumedFinitenessIsListed) {
  constexpr const char* counts = "procedure P(s: [int]bool) { assert Set_Size(s) >= 0; }";
  expect(prove(counts, {"--lib", "set_size", "--assume-termination"}), 0,
         {"trusted: that each set whose size is taken is finite"});
  expect(prove(counts, {"--lib", "set_size"}), 3, {"a set that may be infinite"});
}

TEST_F(Prove, WhatARootLosesWhileItWaitsIsNamedAndShown) {
  const std::string down =
      "var x: int := 1; procedure Down() atomic [assert x > 0; x := x - 1;]; { yield; x := x - 1; "
      "}";
  expect(prove(down), 1, {"other threads can break the gate", "the program is wrong", "thread 2"});
  expect(prove(down + "procedure Main() requires x > 0; { call Down(); }"), 1,
         {"other threads can break `x > 0`", "the program is wrong", "thread 2"});
}

TEST_F(Prove, TheCacheSurvivesEditsAndDamageAndRemembersNoFailure) {
  expect(prove(right, {"--no-cache"}), 0, {});
  EXPECT_FALSE(std::filesystem::exists(scratch / "cache"));
  expect(prove(right), 0, {});
  expect(prove(std::string("// A comment.\n") + right, {"--stats"}), 0, {"solver queries: 0"});
  for (const auto& file : std::filesystem::directory_iterator(scratch / "cache/seriatim/proofs"))
    system::write_file(file.path(), std::string(100, '\xff'));
  expect(prove(right), 0, {});
  expect(prove(right, {"--solver", solver("9.9", "exit")}), 3, {});
  expect(prove(wrong), 1, {});
  expect(prove(wrong), 1, {});
}

TEST_F(Prove, DumpedObligationsAreQueries) {
  expect(prove(right, {"--dump", scratch / "dump"}), 0, {});
  EXPECT_TRUE(
      contains(system::read_file(scratch / "dump/0001-postcondition-line-2.smt2"), "(check-sat)"));
}

TEST_F(Prove, WatchProvesAgainOnEachSave) {
  system::Process process(launch({"--watch", scratch.write("watched.civl", right)}));
  std::string output;
  const auto await = [&](std::string_view text) {
    while (!contains(output, text))
      ASSERT_EQ(process.receive(output, 60), system::Process::Received::some) << output;
  };
  await("holds");
  scratch.write("watched.civl", wrong);
  await("findings");
  kill(process.id(), SIGINT);
  EXPECT_EQ(process.wait(), 1);
}

TEST_F(Prove, ASolverThatFailsNeverProvesAnything) {
  expect(prove(right, {"--solver", scratch / "absent"}), 2, {"cannot be run", "install Z3"});
  expect(prove(right, {"--solver", "true"}), 2, {"does not answer as Z3 does"});
  expect(prove(right, {"--solver", solver("5.0", "kill -9 $$")}), 3, {"stopped without an answer"});
  expect(prove(right, {"--solver", solver("5.0", "echo '(error \"no\")'; echo unsat")}), 3,
         {"the solver reported"});
  expect(prove(right, {"--solver", solver("5.0", "sleep 100"), "--timeout", "0.2"}), 3,
         {"time limit"});
  expect(prove(right, {"--solver", solver("4.8.12", "echo unknown; echo incomplete")}), 3,
         {"Z3 4.8.12 gave up", "install Z3"});
}

TEST_F(Prove, FilesAsUsersSaveThem) {
  expect(prove("\xEF\xBB\xBFvar x: int;\r\n\r\nprocedure P() {\r\n  assert x > 0; // é\r\n}\r\n"),
         1, {".civl:4:3"});
  expect(prove(""), 2, {"no procedure"});
  expect(prove(std::string("\x7f"
                           "ELF\0\0\1",
                           7)),
         2, {"not UTF-8 text"});
  expect(prove("procedure P() { if (true"), 2, {"the file ends"});
  expect(prove(right, {scratch / "absent.civl"}), 2, {"absent.civl"});
}

TEST_F(Prove, DeepNestingIsRefused) {
  const auto repeated = [](std::string_view text) {
    std::string all;
    for (int i = 0; i < 1'000'000; ++i) all += text;
    return all;
  };
  for (const char* opening : {"(", "!", "x ==> ", "x[", "f(", "if x then "})
    expect(prove("procedure P() { assert " + repeated(opening)), 2, {"nested more than"});
  for (const char* opening : {"{", "if (*) ", "while (*) "})
    expect(prove("procedure P() { " + repeated(opening)), 2, {"nested more than"});
  expect(prove("var x: " + repeated("[int]")), 2, {"nested more than"});
  expect(prove("procedure P() { assert x" + repeated(" + x")), 2, {"chains more than"});
}

TEST_F(Prove, LimitsHoldWhileObligationsAreBuilt) {
  std::string text = "function F0(n: int): int { n }\n";
  for (int i = 1; i <= 60; ++i) {
    const std::string smaller = 'F' + std::to_string(i - 1);
    text += "function F" + std::to_string(i) + "(n: int): int { " + smaller + "(2 * n) + " +
            smaller + "(3 * n) }\n";
  }
  text += "procedure P(n: int) { assert F60(n) > 0; }";
  expect(prove(text, {"--memory", "100M"}), 3, {"memory"});
  expect(prove(text, {"--timeout", "0.1"}), 3, {"time limit"});
}

}  // namespace
}  // namespace seriatim::testing
