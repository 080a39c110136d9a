#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "smt/script.hpp"
#include "system/budget.hpp"

namespace seriatim::system {
class Process;
}

namespace seriatim::smt {

// How the solver picks its next case. The numbers are those of Z3's option smt.case_split.
enum class Splitting { by_activity = 1, as_written = 3, from_goal = 5 };

struct Settings {
  // Z3's own count of work, which unlike time is the same on a busy machine.
  std::uint64_t effort = 0;
  double seconds = 60;  // After which the process is killed.

  unsigned seed = 0;
  bool use_models = false;  // To instantiate quantifiers, as well as triggers.
  // How many instantiations deep it goes before it tries anything else.
  unsigned eagerness = 10;
  unsigned patience = 20;  // And how deep before it gives up.
  Splitting splitting = Splitting::by_activity;
  bool use_simplex = false;  // Z3's older solver for arithmetic.
  // Z3 asks of each two arrays that a function is given whether they are equal, and invents an
  // index at which they differ, which feeds every quantifier. With a heap for each yield that
  // dwarfs the proof. In haste it does so only if the script equates arrays, or has proved nothing
  // without.
  bool is_hasty = false;
};

struct Answer {
  enum class Kind {
    unsatisfiable,
    satisfiable,
    gave_up,    // It found no contradiction, and has nothing more to try.
    exhausted,  // It reached a limit.
    broke,      // It crashed, or rejected the query.
  };

  Kind kind = Kind::broke;
  std::string reason = {};
  std::vector<std::string> values = {};  // Of the probes, as users write them, if there is a model.
};

// A Z3 child process, which starts when first needed and again after a crash. It belongs to the
// thread that first uses it.
class Solver {
 public:
  Solver(std::string program, const system::Budget& budget);
  ~Solver();

  // These throw std::system_error if the program cannot be run.
  Answer check(const Script& script, Settings settings);
  // "4.16.0", or empty if it does not answer as a solver would.
  std::string version();

 private:
  Answer check_once(const Script& script, const Settings& settings);
  // The output for the commands, or nothing, with the cause in `failure`. It does not wait for
  // those that come `afterwards`.
  std::optional<std::string> exchange(const std::string& commands, double seconds, Answer& failure,
                                      const std::string& afterwards = {});

  std::string program_;
  const system::Budget& budget_;
  std::unique_ptr<system::Process> process_;
  std::string preamble_;  // That the process last had; empty if it has run no query.
  bool needs_reset_ = false;
};

// The solver to use: the one named, $SERIATIM_Z3, the one installed with Seriatim, or `z3` on PATH.
std::string find_solver(const std::string& named);

}  // namespace seriatim::smt
