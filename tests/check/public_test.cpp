// The public histories of Porcupine, Knossos, elle-cli and Violin.
#include <fstream>
#include <sstream>

#include "check/reference.hpp"
#include "seriatim/history_file.hpp"
#include "seriatim/models.hpp"
#include "support/support.hpp"

namespace seriatim {
namespace {

// By the naive search: does no order fit these operations, whatever the others on their key did?
bool is_violation(const std::string& model, const History<>& history,
                  const Explanation& explanation) {
  // A queue's or stack's history stays linearizable without all the operations on some values.
  const auto element_of = [&](OperationIndex id) {
    const Operation<>& operation = history[id];
    if (model != "queue" && model != "stack") return Value();
    return operation.input.input.is_null() ? operation.output : operation.input.input;
  };
  std::set<Value> elements = {Value()};
  for (const OperationIndex id : explanation.operations) elements.insert(element_of(id));

  History<> part;
  std::vector<bool> required;
  for (OperationIndex id = 0; id < history.size(); ++id) {
    const Call& call = history[id].input;
    if (call.key != history[explanation.culprit].input.key) continue;
    if (!elements.contains(element_of(id))) continue;
    part.push_back(history[id]);
    required.push_back(std::ranges::count(explanation.operations, id) > 0);
    // Jepsen's completions repeat the input where there is nothing to return.
    if (call.f == "write" || call.f == "put" || call.f == "append" || model == "mutex")
      part.back().output = {};
  }
  return !reference::is_linearizable(model, {}, part, required);
}

TEST(PublicHistories, GetTheirVerdictsAndSmallExplanationsThatAreViolationsThemselves) {
  SKIP_WITHOUT_SHARED();
  std::ifstream table(testing::shared_path("histories/verdicts.tsv"));
  std::vector<std::size_t> sizes;
  std::string line;
  for (std::getline(table, line); std::getline(table, line);) {
    std::istringstream cells(line);
    std::string file, model, start, verdict;
    for (std::string* cell : {&file, &model, &start, &verdict}) std::getline(cells, *cell, '\t');
    SCOPED_TRACE(file);
    const History<> history = read_history(testing::shared_path("histories/" + file)).history;
    const CheckResult result =
        check(built_in_model(model, start.empty() ? Value() : Value::parse(start)), history);
    EXPECT_EQ(name_of(result.verdict), verdict);
    if (verdict != "violated") continue;
    ASSERT_FALSE(result.explanations.empty());
    EXPECT_TRUE(is_violation(model, history, result.explanations[0])) << result.reason;
    sizes.push_back(result.explanations[0].operations.size());
  }
  ASSERT_GT(sizes.size(), 200U);
  std::ranges::sort(sizes);
  EXPECT_LE(sizes[sizes.size() / 2], 5U);
}

}  // namespace
}  // namespace seriatim
