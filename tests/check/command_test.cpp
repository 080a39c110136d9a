#include <csignal>

#include "support/support.hpp"

namespace seriatim::testing {
namespace {

const std::string stale_read = source_path("examples/check/stale_read.jsonl");
const std::string fine = R"({"f":"Read","output":5,"call":3,"return":4}
{"f":"write","input":5,"call":1}
)";

// The script's $0 is `seriatim`.
system::Finished in_shell(const std::string& script) {
  return run_program({"bash", "-c", script, build_path("bin/seriatim")});
}

TEST(Command, ExitsWithTheWorstVerdict) {
  const Scratch scratch;
  const std::string good = scratch.write("un été.jsonl", fine);
  EXPECT_EQ(run_seriatim({"check", "--model", "register", good}).status, 0);
  EXPECT_EQ(run_seriatim({"check", "--model", "register", good, stale_read}).status, 1);
  EXPECT_EQ(run_seriatim({"check", "--model", "register", scratch / "absent", stale_read}).status,
            2);
  EXPECT_EQ(run_seriatim({"check", "--model", "regster", good}).status, 2);
}

TEST(Command, PutsTheExplanationInJson) {
  const std::string output =
      run_seriatim({"check", "--model", "register", "--json", stale_read}).output;
  for (const char* part : {R"("verdict":"violated")", R"("kind":"not-linearizable")", R"("line":7)",
                           R"("operations":8)", R"("states":["4","5"])", R"("minimal":true)"}) {
    EXPECT_TRUE(contains(output, part));
  }
}

TEST(Command, PrintsTheOrderAndTakesAStartingState) {
  EXPECT_TRUE(contains(
      run_seriatim({"check", "--model", "register", "--order", "--json", "-"}, fine).output,
      R"("order":[2,1])"));
  const std::string read = fine.substr(0, fine.find('\n'));
  EXPECT_EQ(run_seriatim({"check", "--model", "register", "-"}, read).status, 1);
  EXPECT_EQ(run_seriatim({"check", "--model", "register", "--init", "5", "-"}, read).status, 0);
  EXPECT_TRUE(contains(run_seriatim({"check", "--model", "queue", "--init", "5", "-"}, read).output,
                       "starts as an array"));
}

TEST(Command, NamesTheLineOfAnOperationThatTheModelLacks) {
  const system::Finished run = run_seriatim({"check", "--model", "counter", "--json", "-"}, fine);
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(contains(run.output, R"(the counter model has no operation \"write\")"));
  EXPECT_TRUE(contains(run.output, R"("line":2)"));
}

TEST(Command, WritesThePageWholeOrNotAtAll) {
  const Scratch scratch;
  EXPECT_EQ(
      run_seriatim({"check", "--model", "register", "--html", scratch / "run.html", stale_read})
          .status,
      1);
  EXPECT_TRUE(contains(system::read_file(scratch / "run.html"), "</html>"));
  EXPECT_EQ(
      run_seriatim({"check", "--model", "register", "--html", scratch / "no/run.html", stale_read})
          .status,
      2);
  const std::string input = scratch.write("run.jsonl", fine);
  EXPECT_EQ(run_seriatim({"check", "--model", "register", "--html", input, input}).status, 2);
  EXPECT_EQ(system::read_file(input), fine);
}

TEST(Command, StopsOnInputThatExpandsWithoutEnd) {
  const std::string check = R"( | gzip -1 | "$0" check --model register )";
  const system::Finished operations =
      in_shell(R"(yes '{"f":"read","call":1,"return":2}')" + check + "--memory 60M -");
  EXPECT_EQ(operations.status, 3);
  EXPECT_TRUE(contains(operations.output, "memory limit of 60 MB"));
  const system::Finished blanks = in_shell("yes ''" + check + "--timeout 0.2 -");
  EXPECT_EQ(blanks.status, 3);
  EXPECT_TRUE(contains(blanks.output, "time limit"));
  const system::Finished one_line = in_shell("yes | tr -d '\\n'" + check + "-");
  EXPECT_EQ(one_line.status, 2);
  EXPECT_TRUE(contains(one_line.output, "longer than 64 MB"));
}

TEST(Command, ReportsWhatItKnowsOnCtrlC) {
  system::Process process(
      {{build_path("bin/seriatim"), "check", "--model", "register", "--json", stale_read, "-"}});
  std::string output;
  while (output.empty()) ASSERT_NE(process.receive(output, 1), system::Process::Received::end);
  kill(process.id(), SIGINT);
  while (process.receive(output, 1) != system::Process::Received::end) {
  }
  EXPECT_EQ(process.wait(), 1);
  EXPECT_TRUE(contains(output, R"("verdict":"unknown")"));
  EXPECT_TRUE(contains(output, "interrupted"));
}

}  // namespace
}  // namespace seriatim::testing
