// Each program says what must come of it. In programs/, a case starts at `//// NAME: VERDICT`, the
// text before the first is part of them all, and `// <- KIND` marks the line of each finding.
#include <algorithm>
#include <filesystem>
#include <regex>
#include <set>
#include <sstream>

#include "seriatim/prove.hpp"
#include "support/support.hpp"

namespace seriatim::testing {
namespace {

namespace fs = std::filesystem;
using Places = std::set<std::pair<int, std::string>>;

struct Case {
  std::string name;
  std::string verdict;
  ProgramText program;
  Places findings = {};
};

void PrintTo(const Case& each, std::ostream* out) { *out << each.name; }

std::set<fs::path> files_in(const std::string& folder) {
  std::set<fs::path> files(fs::recursive_directory_iterator(folder), {});
  std::erase_if(files, [](const fs::path& path) {
    return path.extension() != ".civl" && path.extension() != ".bpl";
  });
  return files;
}

std::vector<Case> read_cases() {
  std::vector<Case> cases;
  for (const fs::path& path : files_in(source_path("tests/civl/programs"))) {
    Case shared{.program = {path.filename(), ""}};
    Case* current = &shared;
    std::istringstream lines(system::read_file(path));
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("//// ")) {
        current = &cases.emplace_back(shared);
        current->name = path.stem().string() + '_' + line.substr(5, line.find(':') - 5);
        std::ranges::replace(current->name, ' ', '_');
        current->verdict = line.substr(line.find(':') + 2);
        current->program.text.append(number - std::ranges::count(shared.program.text, '\n'), '\n');
      }
      ++number;
      current->program.text += line + '\n';
      const std::size_t mark = line.find("// <- ");
      std::istringstream kinds(mark == std::string::npos ? "" : line.substr(mark + 6));
      for (std::string kind; kinds >> kind;) current->findings.emplace(number, kind);
    }
  }
  return cases;
}

class Program : public ::testing::TestWithParam<Case> {};

TEST_P(Program, GivesWhatItSays) {
  ProveOptions options{.search_threads = 0};
  if (GetParam().name.starts_with("set_size")) options.libraries = {"set_size"};
  const ProofResult result = prove({GetParam().program}, options);
  Places found;
  for (const ProofResult::Finding& finding : result.findings)
    found.emplace(finding.line, finding.kind);
  EXPECT_EQ(name_of(result.verdict), GetParam().verdict) << result.text;
  EXPECT_EQ(found, GetParam().findings) << result.text;
}

INSTANTIATE_TEST_SUITE_P(Written, Program, ::testing::ValuesIn(read_cases()),
                         ::testing::PrintToStringParamName());

// The word after "expect:" is its verdict, and the file after "with:" is proved with it.
void expect_headers(const std::string& folder) {
  for (const fs::path& path : files_in(folder)) {
    const std::string text = system::read_file(path);
    std::vector<ProgramText> program{{path, text}};
    std::smatch found;
    if (std::regex_search(text, found, std::regex("// with: (\\S+)"))) {
      program.insert(program.begin(),
                     {found[1], system::read_file(path.parent_path() / found[1].str())});
    }
    ASSERT_TRUE(std::regex_search(text, found, std::regex("// expect: (\\w+)"))) << path;
    const ProofResult result = prove(program);
    EXPECT_EQ(name_of(result.verdict), found[1].str()) << result.text;
  }
}

TEST(Examples, GiveWhatTheirHeadersSay) { expect_headers(source_path("examples/prove")); }

TEST(Paper, ProgramsGiveWhatTheirHeadersSay) {
  SKIP_WITHOUT_SHARED();
  expect_headers(shared_path("civl/paper"));
}

TEST(Paper, BrokenProgramsGetASchedule) {
  SKIP_WITHOUT_SHARED();
  for (const std::string name : {"program1-q-subtracts.civl", "program5-wrong-test.civl"}) {
    EXPECT_TRUE(prove({{name, system::read_file(shared_path("civl/paper/" + name))}}).schedule)
        << name;
  }
}

TEST(Boogie, WhatItWronglyVerifiesDoesNotHold) {
  SKIP_WITHOUT_SHARED();
  for (const fs::path& path : files_in(shared_path("civl/wrong"))) {
    const Verdict verdict = prove({{path, system::read_file(path)}}).verdict;
    EXPECT_TRUE(verdict == Verdict::violated || verdict == Verdict::unknown) << path;
  }
}

}  // namespace
}  // namespace seriatim::testing
