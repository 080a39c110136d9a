// Explores a stock against a specification. Usage: explore_stock SPECIFICATION [eager|narrow]
#include <iostream>
#include <seriatim/actions.hpp>
#include <seriatim/object_test.hpp>

#include "stock.hpp"

template <class Stock>
int explore(const char* specification) {
  seriatim::ObjectTest<Stock> test{seriatim::action_model(specification)};
  test.operation("supply", &Stock::supply);
  test.operation("take", &Stock::take);
  const seriatim::ObjectResult result = test.explore();
  std::cout << result;
  return exit_status(result.verdict);
}

int main(int argc, char** argv) {
  const char* specification = argc > 1 ? argv[1] : "stock.civl";
  const std::string kind = argc > 2 ? argv[2] : "";
  if (kind == "eager") return explore<EagerStock>(specification);
  return kind == "narrow" ? explore<NarrowStock>(specification) : explore<Stock>(specification);
}
