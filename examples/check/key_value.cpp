// A model with independent keys, and a history given as calls and returns.
#include <iostream>
#include <seriatim/check.hpp>
#include <string>

struct KeyValue {
  using State = std::string;  // Of one key.
  using Output = std::string;
  struct Input {
    std::string f, key, value = {};
  };

  static const std::string& key(const Input& input) { return input.key; }
  static bool step(State& state, const Input& input, const Output* output) {
    if (input.f == "get") return !output || *output == state;
    state = input.f == "put" ? input.value : state + input.value;
    return true;
  }
  static std::string describe(const Input& input, const Output* output) {
    return input.f + (input.f == "get" && output ? " → " + *output : ' ' + input.value);
  }
};

int main() {
  seriatim::EntriesOf<KeyValue> entries;
  entries.call(0, {"put", "k", "a"}).call(1, {"append", "j", "b"}).ret(0).ret(1);
  entries.call(0, {"append", "k", "c"}).call(1, {"get", "k"}).ret(1, "ac");
  entries.call(2, {"get", "k"}).ret(2, "a").ret(0);
  const seriatim::CheckResult result = seriatim::check(KeyValue(), entries.history());
  std::cout << to_string(result);
  return exit_status(result.verdict);
}
