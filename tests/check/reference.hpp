#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "seriatim/history.hpp"

// A second, naive account of the built-in models and of linearizability. It shares no code with the
// engine.
namespace seriatim::reference {

struct Outcome {
  std::vector<Value> state;
  Value output;
};

std::vector<Value> initial_state(const std::string& model, const Value& start);
std::vector<Outcome> outcomes(const std::string& model, std::vector<Value> state, const Call& call);

// Tries every order. An operation that is not `required` may be left out.
bool is_linearizable(const std::string& model, const Value& start, const History<>& history,
                     const std::vector<bool>& required);
bool is_linearizable(const std::string& model, const Value& start, const History<>& history);

struct Shape {
  int operations = 8;
  int clients = 3;
  int values = 0;  // Zero makes each one distinct.
  double crashes = 0;
  int faults = 0;      // How many outputs or intervals to spoil. It may stay linearizable.
  int clock_step = 1;  // Above one, events share timestamps.
  bool reads_whole_set = false;
  bool swaps = true;
  Value start = {};
};

Shape random_shape(const std::string& model, int most_operations, std::mt19937& random);
History<> generate(const std::string& model, const Shape& shape, std::mt19937& random);

}  // namespace seriatim::reference
