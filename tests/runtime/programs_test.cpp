// Explores the programs that carry their expected results; programs/cases.h gives the notation.
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/support.hpp"

namespace seriatim::testing {
namespace {

using Words = std::vector<std::string>;

Words split(const std::string& text, const std::string& separator) {
  Words parts;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find(separator, at), text.size());
    if (end != at) parts.push_back(text.substr(at, end - at));
    at = end + separator.size();
  }
  return parts;
}

struct Expectation {
  Words options;
  Words clauses;
  std::string name;  // The program's argument: the name of a case, or a word after "--".
};

std::vector<Expectation> expectations_in(const std::string& source) {
  const std::string opening = "// expect";
  std::vector<Expectation> found;
  std::ifstream file(source_path(source));
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(opening)) {
      const std::size_t colon = line.find(": ");
      found.push_back({split(line.substr(opening.size(), colon - opening.size()), " "),
                       split(line.substr(colon + 2), "; ")});
    }
    if (line.starts_with(opening) && line.find(" -- ") != line.npos) {
      Words& options = found.back().options;
      found.back().name = options.back();
      options.resize(options.size() - 2);
    }
    for (auto it = found.rbegin();
         line.starts_with("CASE(") && it != found.rend() && it->name.empty(); ++it) {
      it->name = line.substr(5, line.find(')') - 5);
    }
  }
  return found;
}

void check(const std::string& program, const Expectation& expectation) {
  const auto explore = [&](Words words) {
    words.insert(words.begin(), "explore");
    words.insert(words.end(), {program, "--", expectation.name});
    return run_seriatim(words).output;
  };
  const auto with = [&](const Words& more) {
    Words words = expectation.options;
    words.insert(words.end(), more.begin(), more.end());
    if (std::ranges::count(words, "--timeout") == 0) words.insert(words.end(), {"--timeout", "60"});
    return words;
  };
  const nlohmann::json report = nlohmann::json::parse(explore(with({"--json", "--outcomes"})));
  SCOPED_TRACE(expectation.name + ": " + report.dump().substr(0, 500));
  const Words verdict = split(expectation.clauses[0], " ");
  ASSERT_EQ(report["verdict"], verdict[0]);
  const auto kind_of = [](const nlohmann::json& of) {
    return of["findings"].empty() ? "" : of["findings"][0].value("kind", "");
  };
  if (verdict.size() > 1) {
    EXPECT_EQ(kind_of(report), verdict[1]);
  }
  if (verdict[0] == "violated") {
    EXPECT_EQ(kind_of(nlohmann::json::parse(explore({"--json", "--replay", report["replay"]}))),
              kind_of(report));
  }

  std::string text;
  for (const std::string& clause :
       Words(expectation.clauses.begin() + 1, expectation.clauses.end())) {
    const std::string rest = clause.substr(clause.find(' ') + 1);
    if (clause.starts_with("executions ")) {
      EXPECT_EQ(report["executions"], std::stoi(rest));
    } else if (clause.starts_with("at most ")) {
      EXPECT_LE(report["executions"], std::stoi(rest.substr(5)));
    } else if (clause.starts_with("outcomes ")) {
      Words outcomes;
      for (const auto& outcome : report["outcomes"].items()) outcomes.push_back(outcome.key());
      EXPECT_EQ(outcomes, split(rest, "|"));
    } else {
      ASSERT_TRUE(clause.starts_with("says "));
      if (text.empty()) text = explore(with({}));
      EXPECT_TRUE(contains(text, rest));
    }
  }
}

// Each is an executable in the build tree and its source, with a colon between them.
class Programs : public ::testing::TestWithParam<std::string> {};

TEST_P(Programs, GiveWhatTheyExpect) {
  const Words paths = split(GetParam(), ":");
  const std::vector<Expectation> expectations = expectations_in(paths[1]);
  ASSERT_FALSE(expectations.empty());
  for (const Expectation& expectation : expectations)
    check(build_path("explored/" + paths[0]), expectation);
}

INSTANTIATE_TEST_SUITE_P(All, Programs, ::testing::ValuesIn(split(SERIATIM_PROGRAMS, ",")),
                         [](const auto& info) { return split(info.param, ":")[0]; });

}  // namespace
}  // namespace seriatim::testing
