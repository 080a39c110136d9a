#include <sys/stat.h>
#include <unistd.h>

#include <system_error>
#include <thread>
#include <utility>

#include "civl/front_end.hpp"
#include "civl/prover/prover.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "smt/cache.hpp"
#include "system/files.hpp"

namespace seriatim::cli {
namespace {

constexpr std::size_t largest_program = std::size_t{16} << 20;
constexpr std::uint64_t most_search_threads = 8;
constexpr std::uint64_t most_search_steps = 64;

// Changes whenever one of the files is saved, replaced or removed.
std::vector<long long> stamp_of(const std::vector<std::string>& paths) {
  std::vector<long long> stamp;
  for (const std::string& path : paths) {
    struct stat status = {};
    stat(path.c_str(), &status);
    stamp.insert(stamp.end(), {static_cast<long long>(status.st_ino), status.st_size,
                               status.st_mtim.tv_sec, status.st_mtim.tv_nsec});
  }
  return stamp;
}

class Prove : public Command {
 public:
  Description describe() override {
    return {
        .name = "prove",
        .summary = "Prove a CIVL program correct for any number of threads",
        .inputs_name = "FILE",
        .inputs_help =
            "The files of one program: .civl in the paper's notation, or .bpl in Boogie's",
        .options =
            {{"--lib", "NAME", "Use a built-in library", &options_.libraries,
              civl::library_names()},
             {"--assume-termination", "",
              "Waive, and list, the proofs that code and recursion end and that sets are finite",
              &options_.assume_termination},
             {"--solver", "PATH",
              "Z3's executable (default: $SERIATIM_Z3, the one installed with Seriatim, or z3 on "
              "PATH)",
              &options_.solver},
             {"--seed", "N", "The solver's random seed", &seed_},
             {"--no-cache", "", "Neither read nor write the cache of proved obligations",
              &no_cache_},
             {"--watch", "", "Prove again whenever a file is saved, until Ctrl-C", &watch_},
             {"--stats", "", "Count the obligations by kind, and name the slow ones",
              &options_.statistics},
             {"--dump", "PATH",
              "Write each obligation that needs the solver to this folder, as SMT-LIB",
              &options_.dump_folder},
             {"--search-threads", "N",
              "Threads to start in the search for a failing execution (default: 3; 0 is no search)",
              &search_threads_},
             {"--search-steps", "N", "Steps that change a global, in that search (default: 8)",
              &search_steps_},
             {"--html", "FILE", "Draw the failing execution, if one is found, on a timeline page",
              &html_}},
        .examples = {
            {"seriatim prove spin_lock.civl", "Prove a program in the paper's notation"},
            {"seriatim prove stack.civl treiber_stack.civl",
             "Prove that an algorithm refines a specification"},
            {"seriatim prove --lib set_size GC.bpl", "Prove a program written for Boogie"},
            {"seriatim prove --watch --stats ticket_lock.civl", "Prove again on each save"}}};
  }

  void run(const Invocation& invocation, Output& output) override {
    if (search_threads_ > most_search_threads) throw UsageError("--search-threads: at most 8");
    if (search_steps_ > most_search_steps) throw UsageError("--search-steps: at most 64");
    options_.limits = invocation.limits;
    options_.seed = static_cast<unsigned>(seed_.value_or(0) % 1'000'000'000);
    options_.search_threads =
        static_cast<unsigned>(search_threads_.value_or(options_.search_threads));
    options_.search_steps = static_cast<unsigned>(search_steps_.value_or(options_.search_steps));
    if (!no_cache_) options_.cache_folder = smt::default_cache_folder();

    std::vector<long long> proved = stamp_of(invocation.inputs);
    prove_once(invocation.inputs, output);
    // An editor may save in several steps, so a change must last for a moment.
    for (std::vector<long long> seen = proved; watch_ && !*invocation.limits.cancel;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(40));
      const std::vector<long long> earlier = std::exchange(seen, stamp_of(invocation.inputs));
      if (seen != earlier || seen == proved) continue;
      proved = seen;
      output.start_over();
      prove_once(invocation.inputs, output);
    }
  }

 private:
  void prove_once(const std::vector<std::string>& paths, Output& output) const {
    std::vector<ProgramText> program;
    for (const std::string& path : paths) {
      try {
        program.push_back(
            {path, system::read_file(path == "-" ? "/dev/stdin" : path, largest_program)});
      } catch (const std::system_error& error) {
        return output.add(report::failure(
            path, {.verdict = Verdict::error, .kind = "input", .message = error.what()}));
      }
    }
    civl::Proved proved = civl::prove_program(std::move(program), options_);

    if (!html_.empty() && !proved.schedule)
      proved.report.appendix += "no page was written, as there is no failing execution to draw\n";
    output.add(proved.report);
    if (!html_.empty() && proved.schedule) write_html(*proved.schedule, html_);
  }

  ProveOptions options_;
  std::optional<std::uint64_t> seed_;
  std::optional<std::uint64_t> search_threads_;
  std::optional<std::uint64_t> search_steps_;
  std::string html_;
  bool no_cache_ = false;
  bool watch_ = false;
};

}  // namespace

Command& prove_command() {
  static Prove command;
  return command;
}

}  // namespace seriatim::cli
