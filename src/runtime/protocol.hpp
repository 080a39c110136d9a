#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "explore/graph.hpp"
#include "seriatim/explore_options.hpp"
#include "seriatim/verdict.hpp"

// What the process that asks for an exploration (the host) and those that do it say to one another.
namespace seriatim::runtime {

using exploration::Path;

// If this is set, an instrumented program reads a request from its standard input and writes
// statuses to its standard output. Otherwise it just runs.
inline constexpr char channel_variable[] = "SERIATIM_CHANNEL";
// Holds a replay token, for running one execution under a debugger.
inline constexpr char replay_variable[] = "SERIATIM_REPLAY";

// How long a thread may be held up before it reads the clock at some place.
struct Delay {
  std::uint64_t site = 0;
  std::int64_t length = 0;  // In nanoseconds.

  bool operator==(const Delay&) const = default;
};

// What a search has found out about how its program must be explored. Each new one restarts it.
struct Lessons {
  // Instructions, as offsets from the executable, whose races are suppressed.
  std::vector<std::uint64_t> racy_code;     // Explored as relaxed atomics.
  std::vector<std::uint64_t> ignored_code;  // Too wide for that.
  bool orders_barriers = false;             // More threads use a barrier than it waits for.
  bool has_invariant = false;
  unsigned spare_iterations = 0;  // Of loops whose locks other threads try.
  bool orders_exit = false;       // A thread adds an exit handler while another exits.
  std::vector<Delay> delays;      // Those that change what the program does.

  bool operator==(const Lessons&) const = default;
};

// A part of a search: some subtrees, or a range of samples.
struct Work {
  std::vector<Path> paths;
  std::uint64_t first_sample = 0;
  std::uint64_t end_sample = 0;

  bool empty() const { return paths.empty() && first_sample == end_sample; }
};

struct Request {
  ExploreOptions options;
  std::uint64_t jobs = 1;
  std::uint64_t memory = 0;
  Lessons lessons;
  std::optional<std::vector<Work>> work;  // Absent for the whole search.
  std::uint64_t split = 0;                // If not zero, only cut the work into this many pieces.
  bool estimates_only = false;
  bool reports_progress = false;
  bool reports_work = false;  // So that the host can save it.
};

// One execution, with all that is needed to run it again.
struct Replay {
  bool is_of_function = false;  // Not of a whole program.
  MemoryModel memory_model = MemoryModel::rc11;
  bool spurious = true;
  bool leaks = false;
  unsigned loop_limit = 0;
  Lessons lessons;
  Path path;
};
std::string to_token(const Replay& replay);
std::optional<Replay> from_token(std::string_view token);

struct Place {
  std::string file;
  int line = 0;
  std::string label;
};

struct TraceRow {
  std::uint64_t thread = 0;
  std::string text;
  Place place;
  bool is_blamed = false;
};

struct Problem {
  Verdict verdict = Verdict::violated;
  std::string kind;
  std::string message;
  std::vector<Place> places;  // The first is the main one.
  std::vector<TraceRow> trace;
  std::string details;
  std::vector<std::string> notes;
  std::string output;
  std::string replay;
};

struct Tally {
  std::uint64_t executions = 0;
  std::uint64_t blocked = 0;
  std::uint64_t cut = 0;
  std::map<std::string, std::uint64_t> outcomes;

  void add(const Tally& other);
};

// The state of an exploration. The last one sent is its result.
struct Status {
  bool is_final = false;
  Tally tally;
  std::vector<Problem> problems;
  Lessons lessons;
  std::vector<Work> work;     // What is left. Statuses before the last have it only on request.
  bool started_over = false;  // A lesson made this the whole search, whatever work was asked for.
  bool gave_up = false;       // One of the problems ended the search.
  bool out_of_memory = false;
  // Estimates for what is left.
  double executions_left = 0;
  double runs_left = 0;        // Blocked executions too.
  double seconds_per_run = 0;  // On one core.
  double seconds = 0;

  // Keeps one problem of each kind.
  void add(Problem problem);
  void add(const Tally& more, const std::vector<Problem>& others);
};

// A work file or a result file.
struct Piece {
  std::uint64_t search = 0;   // Random, and the same in all the pieces of one search.
  std::uint64_t program = 0;  // A hash of the executable and its arguments.
  std::uint64_t index = 0;
  std::uint64_t count = 1;
  ExploreOptions options;
  Status status;
};

std::string thread_name(std::uint64_t thread);

// Of what is stored: replay tokens and pieces. The first had fewer lessons.
inline constexpr char format_version = '2';
inline bool is_known_version(char version) { return version >= '1' && version <= format_version; }

// Defined for Request, Status, Work and Piece. `decode` returns nothing if the bytes are damaged.
template <class Message>
std::string encode(const Message& message);
template <class Message>
std::optional<Message> decode(std::string_view bytes, char version = format_version);

// On a stream, each message follows its length.
std::string framed(std::string_view message);
// Removes the first message from what has been received, if all of it is there.
std::optional<std::string> take_frame(std::string& received);

}  // namespace seriatim::runtime
