#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "seriatim/limits.hpp"

// The one table of commands and options. The parser, --help, the man page and shell completion all
// come from it.
namespace seriatim::cli {

class Output;

// A number of bytes, written as "512M" or "2GB".
struct Size {
  std::optional<std::size_t>* bytes;
};

struct Option {
  std::string name;        // "--model"
  std::string value_name;  // "MODEL"; empty for a flag. "FILE" and "PATH" complete to file names.
  std::string help;
  // Where the value goes. A vector makes the option repeatable. Numbers may not be negative.
  std::variant<bool*, std::string*, std::vector<std::string>*, std::optional<std::uint64_t>*,
               std::optional<double>*, Size>
      target;
  std::vector<std::string> choices = {};      // The only values allowed, in any letter case.
  std::vector<std::string> suggestions = {};  // Values to complete, when others are allowed too.
  bool required = false;
};

struct Example {
  std::string command;
  std::string purpose;
};

struct Description {
  std::string name;
  std::string summary;
  std::string inputs_name;  // "FILE"
  std::string inputs_help;
  // If not empty, what the words after "--" are for. Otherwise they are more inputs.
  std::string passed_on_help = {};
  std::vector<Option> options = {};
  std::vector<Example> examples = {};
};

// What every command is given.
struct Invocation {
  std::vector<std::string> inputs;     // At least one.
  std::vector<std::string> passed_on;  // The words after "--".
  Limits limits;                       // Ctrl-C sets its `cancel`.
};

// The options that every command takes.
struct CommonOptions {
  bool json = false;
  std::string junit;
  std::string sarif;
  std::optional<double> timeout;
  std::optional<std::size_t> memory;
  std::optional<std::uint64_t> jobs;

  std::vector<Option> options();
};

// A mistake on the command line that the option table cannot express. Like any other exception
// that leaves a command, it is reported as an `error`.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Command {
 public:
  virtual ~Command() = default;
  // The options point at members of this object.
  virtual Description describe() = 0;
  // Hands `output` a report for each input; the worst of their verdicts is the exit status.
  virtual void run(const Invocation& invocation, Output& output) = 0;
};

// Each is defined in the file named after it.
Command& check_command();
Command& explore_command();
Command& prove_command();

}  // namespace seriatim::cli
