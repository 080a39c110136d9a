#pragma once

#include <array>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "explore/operation.hpp"
#include "seriatim/explore_options.hpp"

// Tiny programs that both the search and a brute-force enumerator can run.
namespace seriatim::exploration::toy {

inline constexpr unsigned locations = 6;  // Three atomics, two mutexes and a semaphore.

struct Instruction {
  Operation operation;
  int only_after = -1;    // Skipped unless the thread's last read gave this.
  int repeat_while = -1;  // Goes back `repeat_from` instructions if it reads this.
  unsigned repeat_from = 0;
  int assume_not = -1;  // The execution is abandoned if it reads this.
};

using Code = std::vector<std::vector<Instruction>>;

struct ThreadState {
  unsigned next = 0;
  int last_read = 0;
  bool abandoned = false;

  // Null once the thread has ended.
  const Instruction* current(const std::vector<Instruction>& code);
  void advance(const Instruction& instruction, Value found);
};

struct Features {
  bool locks = false;
  bool loops = false;
  bool mostly_seq_cst = false;
};

Code random_code(std::mt19937& random, Features features);
std::string describe(const Code& code);

// What an execution did: for each event its thread, variant and source, and each location's writes.
// Events are named by thread and ordinal.
using Signature = std::vector<int>;

struct Enumerated {
  std::set<Signature> complete;
  bool deadlocks = false;
};

// Every consistent execution in which no loop repeats, straight from the axioms.
Enumerated enumerate(const Code& code, MemoryModel model);

}  // namespace seriatim::exploration::toy
