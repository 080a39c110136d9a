// `seriatim explore` as a command: its inputs, its limits, and searches in many processes and
// files.
#include <csignal>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/support.hpp"

namespace seriatim::testing {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Words = std::vector<std::string>;

json explore(Words words) {
  words.insert(words.begin(), {"explore", "--json"});
  const system::Finished finished = run_seriatim(words);
  json report = json::parse(finished.output);
  const Words by_status = {"holds", "violated", "error", "unknown"};
  EXPECT_EQ(report["verdict"], by_status.at(finished.status));
  return report;
}

// "unknown limit"
std::string outline(const json& report) {
  std::string text = report["verdict"];
  for (const json& finding : report["findings"]) text += " " + finding["kind"].get<std::string>();
  return text;
}

std::string built(const std::string& example) {
  return build_path("explored/" + example + "_gcc_O1");
}

// The program with N! executions.
Words counters(Words words, const char* threads) {
  words.insert(words.end(), {built("counters"), "--", threads});
  return words;
}

// Runs a search in the background, until `act` has had its way with it.
template <class Act>
std::string meddle(const Words& words, Act act) {
  Words command = {build_path("bin/seriatim"), "explore", "--json"};
  command.insert(command.end(), words.begin(), words.end());
  system::Process process({command});
  std::string output;
  for (bool done = false; process.receive(output, 0.01) != system::Process::Received::end;)
    done = done || act(process.id());
  return output;
}

pid_t child_of(pid_t parent) {
  for (const auto& entry : fs::directory_iterator("/proc")) {
    pid_t id = 0, its_parent = 0;
    std::string name, state;
    std::ifstream(entry.path() / "stat") >> id >> name >> state >> its_parent;
    if (parent != 0 && its_parent == parent) return id;
  }
  return 0;
}

TEST(Command, CompilesCAndCxxTogetherFromAnyPath) {
  const Scratch scratch;
  const std::string c = scratch.write(
      "a é.c", "\xef\xbb\xbfint shared;\r\nvoid* add(void* new) { ++shared; return new; }\r\n");
  const std::string cxx = scratch.write("b c.cpp",
                                        "#include <pthread.h>\nextern \"C\" void* add(void*);\n"
                                        "int main() { pthread_t t; pthread_create(&t, 0, add, 0); "
                                        "if (RACY) add(0); pthread_join(t, 0); }\n");
  EXPECT_EQ(outline(explore({c, cxx, "--", "-DRACY=0"})), "holds");
  const json report =
      explore({"--html", scratch / "page.html", c, cxx, "--", "-DRACY=1", "-std=c++17"});
  EXPECT_EQ(outline(report), "violated data-race");
  EXPECT_EQ(report["findings"][0]["file"], c);
  EXPECT_EQ(report["findings"][0]["line"], 2);
  EXPECT_TRUE(fs::exists(scratch / "page.html"));
}

TEST(Command, SeesInsideStringsUnderAnOlderStandard) {
  const Scratch scratch;
  const std::string source =
      scratch.write("old.cpp",
                    "#include <string>\n#include <thread>\nstd::string s;\n"
                    "int main() { std::thread t([] { s.clear(); }); s.empty(); t.join(); }\n");
  EXPECT_EQ(outline(explore({source, "--", "-std=c++11", "-O0", "-w"})), "violated data-race");
}

TEST(Command, SeesComparisonsThatTheCompilerWouldExpand) {
  const Scratch scratch;
  const std::string source =
      scratch.write("same.cpp",
                    "#include <array>\n#include <thread>\nstd::array<char, 8> a, b;\n"
                    "int main() { std::jthread t([] { a[1] = 0; }); return a != b; }\n");
  EXPECT_EQ(outline(explore({source, "--", "-O2", "-Wall", "-Werror"})), "violated data-race");
}

TEST(Command, NamesWhatIsWrongWithItsInput) {
  const Scratch scratch;
  const std::string good = scratch.write("good.c", "int main(void) { return 0; }\n");
  EXPECT_EQ(outline(explore({scratch / "absent.cpp"})), "error input");
  EXPECT_EQ(outline(explore({scratch.write("notes.txt", "text")})), "error input");
  EXPECT_EQ(outline(explore({scratch.write("empty.c", "")})), "error compile");
  EXPECT_EQ(outline(explore({"--compiler", scratch / "no-compiler", good})),
            "error missing-compiler");
  EXPECT_EQ(outline(explore({"/bin/true"})), "error not-instrumented");
  EXPECT_EQ(explore({"--replay", "1zzzz", built("publish")})["verdict"], "error");
  EXPECT_EQ(
      explore({"--replay", explore({built("lost_update")})["replay"], built("publish")})["verdict"],
      "error");

  ASSERT_EQ(run_program({"cc", "-c", good, "-o", scratch / "plain.o"}).status, 0);
  ASSERT_EQ(
      run_program({build_path("bin/seriatim-cc"), scratch / "plain.o", "-o", scratch / "linked"})
          .status,
      0);
  EXPECT_EQ(outline(explore({scratch / "linked"})), "error not-instrumented");
}

TEST(Command, InstrumentedProgramsAlsoRunOnRealThreads) {
  for (const char* name :
       {"barrier", "latch", "atomic_wait", "async", "local_static", "stop_token"}) {
    EXPECT_EQ(run_program({built("library"), name}).status, 0) << name;
  }
  EXPECT_EQ(run_program({built("posix"), "c11"}).output, "11 -4");
}

TEST(Command, ReplaysATokenOfTheFirstVersion) {
  EXPECT_EQ(outline(explore({"--replay", "1aaba6qpaaaaaaababcabaaaa", built("publish")})),
            "violated assertion");
}

TEST(Command, ReplayStopsInADebugger) {
  const std::string token = explore({built("treiber_stack"), "--", "weakened"})["replay"];
  const std::string output =
      run_program({"env", "SERIATIM_REPLAY=" + token, "gdb", "-batch", "-ex", "run", "-ex", "bt",
                   "--args", built("treiber_stack"), "weakened"})
          .output;
  EXPECT_TRUE(contains(output, "violated: data race"));
  EXPECT_TRUE(contains(output, "Stack::pop"));
}

TEST(Command, WorkersGiveTheSameCountEvenIfOneDies) {
  EXPECT_EQ(explore(counters({"--jobs", "1"}, "8"))["executions"], 40320);
  EXPECT_EQ(explore(counters({"--jobs", "5"}, "8"))["executions"], 40320);
  bool killed = false;
  const json report = json::parse(meddle(counters({"--jobs", "2"}, "9"), [&](pid_t command) {
    const pid_t worker = child_of(child_of(command));
    return killed = worker != 0 && kill(worker, SIGKILL) == 0;
  }));
  EXPECT_TRUE(killed);
  EXPECT_EQ(outline(report), "holds");
  EXPECT_EQ(report["executions"], 362880);
}

TEST(Command, StopsAtATimeLimitAndAtCtrlC) {
  EXPECT_EQ(outline(explore(counters({"--timeout", "0.2"}, "20"))), "unknown limit");
  pid_t worker = 0;
  const json report = json::parse(meddle(counters({"--jobs", "2"}, "20"), [&](pid_t command) {
    worker = child_of(child_of(command));
    return worker != 0 && kill(command, SIGINT) == 0;
  }));
  EXPECT_EQ(outline(report), "unknown limit");
  EXPECT_FALSE(fs::exists("/proc/" + std::to_string(worker)));
}

TEST(Command, EstimatesASearchThatItCouldNotFinish) {
  const json report = explore(counters({"--estimate"}, "12"));
  EXPECT_EQ(report["verdict"], "unknown");
  EXPECT_GT(report["estimate"], 479001600 / 5);
  EXPECT_LT(report["estimate"], 479001600.0 * 5);
}

TEST(Command, ResumesASearchThatWasKilled) {
  const Scratch scratch;
  const std::string file = scratch / "search";
  const Words words = counters({"--jobs", "1", "--save", file}, "9");
  EXPECT_EQ(
      meddle(words, [&](pid_t command) { return fs::exists(file) && kill(command, SIGKILL) == 0; }),
      "");
  EXPECT_EQ(explore(counters({"--save", file, "--memory-model", "sc"}, "9"))["verdict"], "error");
  EXPECT_EQ(explore(counters({"--save", file}, "8"))["verdict"], "error");
  for (int run = 0; run < 2; ++run) {
    const json report = explore(words);
    EXPECT_EQ(outline(report), "holds");
    EXPECT_EQ(report["executions"], 362880);
  }
}

void run_pieces(const std::string& folder, int count, const Words& program, Words options = {}) {
  options.insert(options.end(), {"--split", std::to_string(count), "--into", folder});
  options.insert(options.end(), program.begin(), program.end());
  ASSERT_EQ(outline(explore(options)), "unknown");
  for (int index = 0; index < count; ++index) {
    Words words = {"--jobs", "1", "--piece", folder + "/" + std::to_string(index) + ".work"};
    words.insert(words.end(), program.begin(), program.end());
    ASSERT_NE(explore(words)["verdict"], "holds");
  }
}

TEST(Command, MergesASplitSearchAndNamesEachBadResult) {
  const Scratch scratch;
  const std::string folder = scratch / "pieces";
  run_pieces(folder, 64, counters({}, "8"));
  const json whole = explore({"--merge", folder});
  EXPECT_EQ(outline(whole), "holds");
  EXPECT_EQ(whole["executions"], 40320);

  const std::string result = folder + "/7.result";
  EXPECT_EQ(outline(explore({"--merge", folder, result})), "unknown incomplete repeated-result");
  run_pieces(scratch / "other", 1, counters({}, "3"));
  EXPECT_EQ(outline(explore({"--merge", folder, scratch / "other"})),
            "unknown incomplete foreign-result");
  fs::resize_file(result, fs::file_size(result) - 1);
  EXPECT_EQ(outline(explore({"--merge", folder})),
            "unknown incomplete damaged-result missing-result");
  fs::copy_file(folder + "/7.work", result, fs::copy_options::overwrite_existing);
  EXPECT_EQ(outline(explore({"--merge", folder})), "unknown incomplete unfinished-result");
  fs::remove(result);
  EXPECT_TRUE(contains(explore({"--merge", folder}).dump(), "no result for piece 7 of 64"));
}

TEST(Command, MergesAResultOfTheFirstVersion) {
  constexpr char bytes[] =
      "seriatim search 1\n9852878360ca5703\n"
      "\xd6\xe8\xab\x91\x9a\xec\xb3\xff\x7e\xc9\x91\xe4\xb1\xcc\x9e\xa7\x10\x00\x01\x00\x01\x00"
      "\x00\x00\xd0\x0f\x01\x00\x00\x00\x01\x01\x06\x0c\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
      "\x00\x00\x00\x00\x00\x93\xfe\xd4\x98\xa2\xd1\x92\xa6\x3f";
  const Scratch scratch;
  const json merged = explore({"--merge", scratch.write("0.result", {bytes, sizeof bytes - 1})});
  EXPECT_EQ(outline(merged), "holds");
  EXPECT_EQ(merged["executions"], 6);
}

TEST(Command, SplitsSamplesAndBoundedSearches) {
  const Scratch scratch;
  run_pieces(scratch / "samples", 3, counters({}, "5"), {"--samples", "100"});
  EXPECT_EQ(explore({"--merge", scratch / "samples"})["executions"], 100);
  run_pieces(scratch / "bounded", 3, counters({}, "4"), {"--preemptions", "1"});
  const json merged = explore({"--merge", scratch / "bounded"});
  EXPECT_EQ(outline(merged), "unknown bounded");
  EXPECT_EQ(merged["executions"], explore(counters({"--preemptions", "1"}, "4"))["executions"]);
}

TEST(Classics, GiveTheirCountsUnderBothModels) {
  SKIP_WITHOUT_SHARED();
  const Scratch scratch;
  std::ifstream table(shared_path("explore/classics/counts.tsv"));
  std::string line;
  std::getline(table, line);
  while (std::getline(table, line)) {
    std::istringstream row(line);
    std::string file, size, defines, sc, rc11, match;
    for (std::string* cell : {&file, &size, &defines, &sc, &rc11, &match})
      std::getline(row, *cell, '\t');
    Words compile = {build_path("bin/seriatim-cc"), "-O1", shared_path("explore/classics/" + file),
                     "-o", scratch / "program"};
    std::istringstream flags(defines);
    for (std::string flag; flags >> flag;) compile.push_back(flag);
    ASSERT_EQ(run_program(compile).status, 0);
    for (const auto& [model, count] : {std::pair("sc", sc), std::pair("rc11", rc11)}) {
      const json report = explore({"--memory-model", model, scratch / "program"});
      EXPECT_EQ(outline(report), "holds") << line;
      EXPECT_LE(report["executions"], std::stoi(count)) << line;
      EXPECT_TRUE(match != "exact" || report["executions"] == std::stoi(count)) << line;
    }
  }
}

TEST(FirstPrograms, GiveWhatTheirHeadersSay) {
  SKIP_WITHOUT_SHARED();
  const auto first = [](const char* name, const char* model) {
    return explore({"--outcomes", "--memory-model", model, shared_path("explore/first/") + name});
  };
  EXPECT_EQ(first("two-writers.cpp", "sc")["outcomes"],
            json({{"x=1 y=2", 1}, {"x=2 y=1", 1}, {"x=2 y=2", 1}}));
  EXPECT_EQ(first("crossing-writers.cpp", "sc")["outcomes"],
            json({{"2222", 1}, {"2221", 1}, {"2211", 1}, {"2111", 1}, {"1111", 1}}));
  EXPECT_EQ(outline(first("semaphore.cpp", "rc11")), "violated deadlock");
  EXPECT_EQ(outline(first("ended-release-sequence.cpp", "rc11")), "violated data-race");
}

}  // namespace
}  // namespace seriatim::testing
