#include "report/report.hpp"

#include "report/columns.hpp"
#include "report/wording.hpp"
#include "support/support.hpp"

namespace seriatim::report {
namespace {

using testing::contains;
using testing::Scratch;

Report sample() {
  return {.input = "a b.c",
          .verdict = Verdict::violated,
          .summary = "2 executions",
          .seconds = 0.5,
          .findings = {{.kind = "assertion",
                        .message = "x < \"1\" & more",
                        .where = {"a b.c", 12, 8, 5, "assert(x < 1);"},
                        .label = "fails",
                        .related = {{{"a b.c", 3, 0, 0, "  x = 1;"}, "written here"}},
                        .evidence = "one\ntwo\n",
                        .notes = {"try again"}}},
          .fields = {{"executions", 2}}};
}

TEST(Verdicts, HaveTheirExitStatusesAndOrder) {
  EXPECT_EQ(exit_status(Verdict::holds), 0);
  EXPECT_EQ(exit_status(worst(Verdict::holds, Verdict::unknown)), 3);
  EXPECT_EQ(exit_status(worst(Verdict::violated, Verdict::unknown)), 1);
  EXPECT_EQ(exit_status(worst(Verdict::violated, Verdict::error)), 2);
}

TEST(Text, LeadsWithTheCause) {
  EXPECT_EQ(to_text(sample()), R"(violated: x < "1" & more
   --> a b.c:12:8
 12 | assert(x < 1);
    |        ^^^^^ fails
   --> a b.c:3
  3 |   x = 1;
    |   ------ written here

  one
  two

  note: try again

a b.c: violated: 2 executions (500 ms)
)");
  EXPECT_TRUE(contains(to_text(sample(), true), "\x1b[1;31mviolated"));
}

TEST(Text, ReadsExcerptsFromFilesAsWindowsSavesThem) {
  const Scratch scratch;
  const std::string path = scratch.write("w.c", "\xEF\xBB\xBF\té = b;\r\nnext\r\n");
  const std::string text = to_text(failure(path, {.message = "m", .where = {path, 1, 7, 1}}));
  EXPECT_TRUE(contains(text, " 1 |  é = b;\n   |      ^\n"));
}

TEST(Text, ShowsAWindowOfAVeryLongLine) {
  const std::string line = std::string(100000, 'a') + "HERE" + std::string(100000, 'b');
  const std::string text = to_text(failure("f", {.where = {"f", 1, 100001, 4, line}}));
  EXPECT_LT(text.size(), 400U);
  EXPECT_TRUE(contains(text, "aHEREb"));
  EXPECT_TRUE(contains(text, std::string(61, ' ') + "^^^^\n"));
}

TEST(Wording, EscapesControlCharactersOnly) {
  EXPECT_EQ(printable("a\x1b[2J \"é\" \\ → │\n"), "a\\x1b[2J \"é\" \\ → │\n");
  EXPECT_EQ(printable("\xff"), "\\xff");
  EXPECT_EQ(printable("a\xc3z"), "a\\xc3z");
  EXPECT_EQ(shortened("ééééé", 3), "éé…");
  EXPECT_EQ(shortened("ééé", 3), "ééé");
  EXPECT_EQ(counted(1270080, "execution"), "1,270,080 executions");
}

TEST(Json, IsOneLineWithTheContractsMembers) {
  const std::string json = to_json(sample());
  EXPECT_TRUE(json.starts_with(R"({"input":"a b.c","verdict":"violated","seconds":0.5,)"));
  EXPECT_TRUE(contains(json, R"("executions":2,"findings":[{"kind":"assertion",)"));
  EXPECT_TRUE(contains(json, R"("file":"a b.c","line":12)"));
  EXPECT_EQ(json.find('\n'), json.size() - 1);
  EXPECT_EQ(to_json(Field("\xff")), "\"\xEF\xBF\xBD\"");
  EXPECT_EQ(to_json(Field(Fields{})), "{}");
}

TEST(JUnit, EscapesTextAndFailsOnUnknown) {
  const std::string xml = to_junit("explore", {sample(), {.input = "u", .summary = "cut short"}});
  EXPECT_TRUE(contains(xml, R"(tests="2" failures="1" errors="1")"));
  EXPECT_TRUE(contains(xml, R"(message="x &#60; &#34;1&#34; &#38; more")"));
  EXPECT_TRUE(contains(xml, R"(<error type="unknown" message="cut short">)"));
}

TEST(Sarif, LocatesFindingsAndKeepsUnknown) {
  const std::string log = to_sarif({sample(), {.input = "u", .summary = "cut short"}});
  EXPECT_TRUE(contains(log, R"({"uri":"a%20b.c"},"region":{"startLine":12,"startColumn":8})"));
  EXPECT_TRUE(contains(log, R"("ruleId":"unknown","level":"warning")"));
}

TEST(Columns, GiveEachActiveThreadOne) {
  EXPECT_EQ(thread_columns({"main", "idle", "b"}, {{0, "x → 1", "a.c:1"}, {2, "y\nz", "a.c:2"}}),
            "main  │ b │ source\n"
            "──────┼───┼───────\n"
            "x → 1 │   │ a.c:1\n"
            "      │ y │ a.c:2\n"
            "      │ z │\n");
}

}  // namespace
}  // namespace seriatim::report
