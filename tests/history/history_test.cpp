#include <cstdlib>
#include <random>

#include "seriatim/history_file.hpp"
#include "support/support.hpp"

namespace seriatim {
namespace {

using testing::contains;

std::string read(const std::string& text, const ReadOptions& options = {}) {
  try {
    return to_json_lines(parse_history(text, options).history);
  } catch (const HistoryError& error) {
    return "line " + std::to_string(error.line()) + ": " + error.what();
  }
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at; (at = text.find(from)) != text.npos; text.remove_prefix(at + from.size())) {
    result.append(text.substr(0, at)).append(to);
  }
  return result.append(text);
}

const std::string own = R"({"process":0,"f":"write","input":1,"output":1,"call":0,"return":2}
{"process":1,"f":"cas","input":[1,2],"call":1}
{"process":0,"f":"read","output":2,"call":6,"return":7}
)";

const std::string edn = R"({:process 0, :type :invoke, :f :write, :value 1}
{:process 1, :type :invoke, :f :cas, :value [1 2]}
{:process 0, :type :ok, :f :write, :value 1}
{:process 1, :type :info, :f :cas, :value :timed-out}
{:process 2, :type :invoke, :f :write, :value 9}
{:process 2, :type :fail, :f :write, :value 9}
{:process 0, :type :invoke, :f :read}
{:process 0, :type :ok, :f :read, :value 2}
)";

const std::string log =
    "INFO  jepsen.core - Worker 0 starting\n"
    "INFO  jepsen.util - 0\t:invoke\t:write\t1\n"
    "INFO  jepsen.util - 1\t:invoke\t:cas\t[1 2]\n"
    "INFO  jepsen.util - 0\t:ok\t:write\t1\n"
    "INFO  jepsen.util - 1\t:info\t:cas\t:timed-out\n"
    "INFO [2024-01-01 10:00:00,000] jepsen worker 2 - jepsen.util 2 :invoke :write 9\n"
    "INFO  jepsen.util - 2\t:fail\t:write\t9\tconnection refused\n"
    "INFO  jepsen.util - 0\t:invoke\t:read\tnil\n"
    "INFO  jepsen.util - 0\t:ok\t:read\t2\n";

const std::string json = R"([{"process":0,"type":"invoke","f":"write","value":1},
{"process":1,"type":"invoke","f":"cas","value":[1,2]},{"process":0,"type":"ok","f":"write","value":1},
{"process":1,"type":"info","f":"cas"},{"process":2,"type":"invoke","f":"write","value":9},
{"process":2,"type":"fail","f":"write"},{"process":0,"type":"invoke","f":"read"},
{"process":0,"type":"ok","f":"read","value":2}]
)";

TEST(Formats, AllGiveTheSameOperationsHoweverTheyAreSaved) {
  for (const std::string& text : {own, edn, log, json}) {
    for (const std::string& saved :
         {text, "\xEF\xBB\xBF" + text, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"),
          replaced(text, "\n", "\n\n"), text.substr(0, text.size() - 1),
          "Starting the test\n" + text + "Done.\n"}) {
      EXPECT_EQ(read(saved), own) << saved;
    }
  }
}

TEST(Formats, CompressedInputIsRecognised) {
  const std::string zipped = testing::run_program({"gzip"}, edn).output;
  EXPECT_EQ(read(zipped), own);
  EXPECT_TRUE(contains(read(zipped.substr(0, zipped.size() - 20)), "damaged or cut short"));
  // A zstd frame of one raw block.
  const std::string line = own.substr(0, own.find('\n') + 1);
  const std::string header = {'\x28',
                              '\xB5',
                              '\x2F',
                              '\xFD',
                              '\x20',
                              static_cast<char>(line.size()),
                              static_cast<char>(line.size() << 3 | 1),
                              static_cast<char>(line.size() >> 5),
                              '\0'};
  EXPECT_EQ(read(header + line), line);
}

TEST(Edn, IsReadAsItIsWrittenInTheWild) {
  for (const std::string& text :
       {'[' + edn + ']', '(' + edn + ')', "; a } comment\n" + edn, replaced(edn, ", ", "\n  "),
        replaced(edn, "{", "#jepsen.history.Op{"), replaced(edn, "}\n{", "} {"),
        replaced(edn, ", :type", " :node [0 {:id 1}\n] :type"), replaced(edn, ", :f", " ; }\n:f"),
        replaced(edn, "}", R"( :note "a } in \" text" :set #{1 \}} #_ :skipped})")}) {
    EXPECT_EQ(read(text), own) << text;
  }
  EXPECT_TRUE(contains(
      read(R"({:process 0 :type :invoke :f :write :value [#{2 1} {:a nil} "\u00e9" 5N 1.5]})"),
      R"([[1,2],{"a":null},"é",5,1.5])"));
}

TEST(Jepsen, OrderIsTheFilesAndTheNemesisIsAnAnnotation) {
  const HistoryFile file = parse_history(R"({:process :nemesis :type :info :f :start :time 9}
    {:process 0 :type :invoke :f :read :value [:k nil] :time 8}
    {:process 0 :type :ok :f :read :value [:k 4] :time 3})",
                                         {.independent = true});
  EXPECT_EQ(to_json_lines(file.history),
            R"({"process":0,"f":"read","key":"k","output":4,"call":1,"return":2})"
            "\n");
  ASSERT_EQ(file.annotations.size(), 1U);
  EXPECT_EQ(file.annotations[0].label, "start");
}

TEST(Logs, SkipTheMapsThatTheyQuoteButNotTheEntriesAfterThem) {
  EXPECT_EQ(read(replaced(log, "INFO  jepsen.util", "INFO {node n1}")), own);
  EXPECT_EQ(read(log + "INFO - {:op {:process 3 :type :ok :f :read}\n :type :ok :f :read}\n"), own);
}

TEST(Values, IntegersOf64BitsStayExact) {
  const std::string line =
      R"({"process":0,"f":"write","input":[18446744073709551615,-9223372036854775807,9007199254740993],"call":0})"
      "\n";
  EXPECT_EQ(read(line), line);
  EXPECT_EQ(Value::parse(R"({"a":1.0,"b":2})"), Value::parse(R"({"b":2,"a":1})"));
  EXPECT_NE(Value::parse("9007199254740993"), Value::parse("9007199254740992"));
}

TEST(Values, TextOfEveryLengthKeepsItsBytes) {
  const std::string bytes(
      "\xFF\0a\x80"
      "bcdefghijklmnop",
      19);
  for (std::size_t size = 0; size <= bytes.size(); ++size) {
    const Value value = bytes.substr(0, size);
    EXPECT_EQ(value.text(), bytes.substr(0, size));
    EXPECT_NE(value, Value(bytes.substr(0, size) + '\0'));
  }
}

// Far more of them than a reader can remember, alike at both ends, and met again at random.
TEST(Values, ThatAReaderSharesAreThoseThatWereWritten) {
  std::mt19937 random(1);
  const auto text = [&] { return "the same " + std::to_string(random() % 50) + " at both ends"; };
  History<> history;
  std::string entries;
  for (int i = 0; i < 5000; ++i) {
    const Value inner = Value::array({random() % 40, text()});
    const Value input = i % 3 == 0 ? inner : Value::array({inner, Value::array({}), text()});
    history.push_back({.process = i, .input = {"write", input}, .call = i});
    entries += "{:process " + std::to_string(i) + " :type :invoke :f :write :value " +
               input.to_json() + "}\n";
  }
  const std::string lines = to_json_lines(history);
  EXPECT_TRUE(read(lines) == lines);
  EXPECT_TRUE(read(entries) == lines);
}

TEST(Mistakes, AreReportedWithTheirLine) {
  const std::string deep(1'000'000, '[');
  const std::pair<std::string, std::string> cases[] = {
      {"", "line 1: no operations"},
      {"[]", "line 1: no operations"},
      {"just some prose\n", "line 1: no operations"},
      {std::string("\x7F"
                   "ELF\0\0\0",
                   7),
       "line 1: this is binary data"},
      {own.substr(0, own.size() - 9), "line 3: the entry that starts here never ends"},
      {edn.substr(0, edn.size() - 4), "line 8: the entry that starts here never ends"},
      {log.substr(0, log.size() - 14), "line 9: the last line is cut short"},
      {replaced(log, "[1 2]\n", "[1 2] "), "line 3: two entries share this line"},
      {replaced(edn, "\n", "\r\n") + "{:process", "line 9: the entry that starts here"},
      {'[' + edn, "line 1: the list that opens here never closes"},
      {replaced(own, "\"return\"", "\"t1\""), "line 1: no operation has \"return\""},
      {replaced(own, "\"return\":7", "\"End\":7"), "line 3: the operation has no \"return\""},
      {replaced(own, "\"input\"", "\"data\""), "line 1: no operation has \"input\""},
      {replaced(own, "\"output\"", "\"Result\""), "line 1: no operation has \"output\""},
      {replaced(replaced(edn, ":cas", ":write"), ":value", ":val"),
       "line 1: no entry has a \"value\""},
      {replaced(log, "0\t:ok\t:read", "worker0\t:ok\t:read"), "line 9: expected an entry"},
      {log + edn, "line 10: expected an entry"},
      {edn + log, "line 10: expected an operation"},
      {replaced(own, ",\"call\":1}", "}"), "line 2: the operation needs \"call\""},
      {replaced(own, "[1,2]", "[1 2]"), "line 2: this is not valid JSON"},
      {edn.substr(edn.find('\n') + 1), "line 2: process 0 returns without a call"},
      {replaced(edn, ":process 1", ":process 0"), "line 2: process 0 calls again"},
      {replaced(edn, ":ok, :f :read", ":ok, :f :cas"), "line 8: process 0 returns from \"cas\""},
      {replaced(edn, ":f :read}", ":f :read :value [1 nil]}"),
       "line 7: this read is called with [1,null]"},
      {replaced(own, "[1,2]", deep), "line 2: "},
      {replaced(edn, "[1 2]", deep), "line 2: values nest more than"},
      {replaced(log, "[1 2]", deep), "line 3: values nest more than"},
      {replaced(edn, "[1 2]", replaced(deep, "[", "#_")), "line 2: values nest more than"},
  };
  for (const auto& [text, complaint] : cases) EXPECT_TRUE(contains(read(text), complaint));
}

// SERIATIM_TRIALS=1000000 makes a longer hunt of it, best run under the asan preset.
TEST(Fuzzing, DamagedInputIsRefusedOrReadIntoSomethingThatCanBeWrittenBack) {
  const std::vector<std::string> pieces = {"{",
                                           "}",
                                           "[",
                                           "]",
                                           "(",
                                           ")",
                                           "#",
                                           "#{",
                                           "#_",
                                           "##",
                                           "\"",
                                           "\\",
                                           "\\u",
                                           "\\ud83d",
                                           ";",
                                           ":",
                                           "\n",
                                           " ",
                                           "nil",
                                           "-",
                                           "1e999",
                                           ".5",
                                           "99999999999999999999",
                                           ":nemesis",
                                           ":time ",
                                           ":key ",
                                           std::string(1, '\0')};
  const char* asked = std::getenv("SERIATIM_TRIALS");
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = asked ? std::atoi(asked) : 8000; trial > 0; --trial) {
    std::string text = *std::array{&own, &edn, &log, &json}[random() % 4];
    for (unsigned edits = 1 + random() % 4; edits > 0; --edits) {
      const std::size_t at = random() % (text.size() + 1);
      const std::string piece = random() % 4 == 0 ? text.substr(random() % (text.size() + 1), 20)
                                                  : pieces[random() % pieces.size()];
      text.replace(at, random() % 50 == 0 ? text.size() : random() % 3, piece);
    }
    const std::string written = read(text, {.independent = random() % 8 == 0});
    if (!written.starts_with('{')) continue;
    ++accepted;
    // EDN's maps may have keys that JSON turns into text, so compare after one round.
    const std::string again = read(written);
    if (!again.starts_with('{')) {
      ASSERT_TRUE(contains(again, "misnamed")) << text;
    } else {
      ASSERT_EQ(read(again), again) << text;
    }
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace seriatim
