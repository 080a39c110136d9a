#include <seriatim/history_file.hpp>
#include <seriatim/models.hpp>

int main() {
  const auto file = seriatim::parse_history(R"(
    {"process":0,"f":"write","input":1,"call":0,"return":1}
    {"process":1,"f":"read","output":null,"call":2,"return":3})");
  const auto result = seriatim::check(seriatim::models::Register(), file.history);
  return result.verdict == seriatim::Verdict::violated ? 0 : 1;
}
