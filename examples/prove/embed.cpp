// Proves a program from C++.
#include <iostream>
#include <seriatim/prove.hpp>

int main() {
  const seriatim::ProofResult result = seriatim::prove({{"grow.civl", R"(
    var x: int;
    procedure Grow() requires x > 0; ensures x > 1; { yield x > 0; x := 2 * x; })"}});
  std::cout << result.text;
  return seriatim::exit_status(result.verdict);
}
