// A model of your own, and a history given as operations.
#include <iostream>
#include <optional>
#include <seriatim/check.hpp>

struct Register {
  using State = int;
  using Input = std::optional<int>;  // The value to put, or nothing for a get.
  using Output = int;

  static int apply(int& state, const Input& put) { return put ? state = *put : state; }
  static std::string describe(const Input& put, const int* got) {
    return put ? "put " + std::to_string(*put) : "get → " + (got ? std::to_string(*got) : "?");
  }
};

int main(int argc, char** argv) {
  const seriatim::HistoryOf<Register> history = {
      {.process = 0, .input = 1, .output = 1, .call = 0, .ret = 10},
      {.process = 1, .input = {}, .output = 1, .call = 2, .ret = 4},
      {.process = 2, .input = {}, .output = 0, .call = 5, .ret = 7},
  };
  const seriatim::CheckResult result = seriatim::check(Register(), history);
  std::cout << to_string(result);
  if (argc > 1) write_html(seriatim::timeline_of(Register(), history, result), argv[1]);
  return exit_status(result.verdict);
}
