// Checks Jepsen's register histories against a model written as a user would write it, with no
// hints. Prints each file's verdict and the seconds that it took, as JSON.
#include <iostream>
#include <optional>
#include <seriatim/check.hpp>
#include <seriatim/history_file.hpp>

namespace {

struct Register {
  using State = std::optional<std::int64_t>;
  using Output = State;
  struct Input {
    enum { read, write, cas } f;
    State from, to;
  };

  static Output apply(State& state, const Input& input) {
    if (input.f == Input::read) return state;
    if (input.f == Input::cas && state != input.from) return 0;
    state = input.to;
    return 1;
  }
};

seriatim::HistoryOf<Register> convert(const seriatim::History<>& history) {
  seriatim::HistoryOf<Register> converted;
  for (const seriatim::Operation<>& operation : history) {
    const auto& [f, input, key] = operation.input;
    auto& made = converted.emplace_back();
    made.call = operation.call;
    made.ret = operation.ret;
    made.output = f == "read" ? operation.output.integer() : operation.output != false;
    if (f == "write") made.input = {Register::Input::write, {}, input.integer()};
    if (f == "cas")
      made.input = {Register::Input::cas, input.items()[0].integer(), input.items()[1].integer()};
  }
  return converted;
}

}  // namespace

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const auto history = convert(seriatim::read_history(argv[i]).history);
    const seriatim::CheckResult result = seriatim::check(Register(), history, {.explain = false});
    std::cout << R"({"verdict":")" << name_of(result.verdict) << R"(","seconds":)" << result.seconds
              << "}\n";
  }
}
