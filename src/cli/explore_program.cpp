#include "cli/explore_program.hpp"

#include <fmt/core.h>
#include <sys/personality.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "cli/explore_pieces.hpp"
#include "system/process.hpp"

namespace seriatim::cli {

namespace {

constexpr std::size_t largest_executable = std::size_t{1} << 32;

bool is_c(const std::string& path) { return path.ends_with(".c"); }

bool is_source(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  return extension == ".c" || extension == ".cc" || extension == ".cpp" || extension == ".cxx" ||
         extension == ".c++";
}

// A relative path must not be taken for an option, or looked up on PATH.
std::string explicit_path(const std::string& path) {
  return path.starts_with('/') ? path : "./" + path;
}

report::Finding compile_error(const system::Finished& compiler) {
  constexpr int cannot_run = 127;
  constexpr std::size_t most_shown = 8000;
  if (compiler.cut_short)
    return {Verdict::unknown, "limit", *compiler.cut_short + " while compiling"};
  if (compiler.status == cannot_run) {
    return {.verdict = Verdict::error,
            .kind = "missing-compiler",
            .message = "the compiler cannot be run",
            .evidence = compiler.output,
            .notes = {"install g++ or clang, or name one with --compiler"}};
  }
  return {.verdict = Verdict::error,
          .kind = "compile",
          .message = "the program does not compile",
          .evidence = compiler.output.substr(0, most_shown)};
}

}  // namespace

std::optional<report::Finding> ExploredProgram::prepare(const Invocation& invocation,
                                                        const std::string& compiler,
                                                        const system::Budget& budget) {
  const std::vector<std::string>& inputs = invocation.inputs;
  for (const std::string& input : inputs) {
    if (!std::filesystem::is_regular_file(input))
      return report::Finding{Verdict::error, "input", "there is no file " + input};
  }
  if (std::ranges::any_of(inputs, is_source)) return compile(invocation, compiler, budget);
  if (inputs.size() > 1)
    throw UsageError("give one executable, or the source files of one program");

  const std::string bytes = system::read_file(inputs[0], largest_executable);
  if (!bytes.starts_with("\177ELF")) {
    return report::Finding{
        Verdict::error, "input",
        inputs[0] + " is neither an executable nor a .c, .cc, .cpp or .cxx file"};
  }
  if (bytes.find("libseriatim_runtime.so") == bytes.npos) {
    return report::Finding{.verdict = Verdict::error,
                           .kind = "not-instrumented",
                           .message = inputs[0] + " was built without Seriatim's instrumentation",
                           .notes = {"build it with seriatim-cc or seriatim-c++, or link it to the "
                                     "CMake target seriatim::explore"}};
  }
  command_ = {explicit_path(inputs[0])};
  command_.insert(command_.end(), invocation.passed_on.begin(), invocation.passed_on.end());
  return std::nullopt;
}

std::optional<report::Finding> ExploredProgram::compile(const Invocation& invocation,
                                                        const std::string& compiler,
                                                        const system::Budget& budget) {
  const system::TemporaryFolder& folder = folder_.emplace();
  const auto run = [&](bool as_c, std::vector<std::string> words) {
    system::Launch launch{
        {system::installation_prefix() + (as_c ? "/bin/seriatim-cc" : "/bin/seriatim-c++"), "-O1"},
        {"TMPDIR=" + folder.path()}};
    if (!as_c) launch.command.emplace_back("-std=gnu++20");
    if (!compiler.empty())
      launch.environment.push_back((as_c ? "SERIATIM_CC=" : "SERIATIM_CXX=") + compiler);
    for (const std::string& flag : invocation.passed_on) {
      const bool is_standard = flag.starts_with("-std=");
      if (!is_standard || as_c == (flag.find("++") == flag.npos)) words.push_back(flag);
    }
    launch.command.insert(launch.command.end(), words.begin(), words.end());
    return system::run(launch, budget);
  };

  const bool is_all_c = std::ranges::all_of(
      invocation.inputs, [](auto& input) { return is_c(input) || !is_source(input); });
  command_ = {folder / "program"};
  std::vector<std::string> words = {"-o", command_[0]};
  for (const std::string& input : invocation.inputs) {
    if (is_all_c || !is_c(input)) {
      words.push_back(explicit_path(input));
      continue;
    }
    words.push_back(folder / fmt::format("{}.o", words.size()));
    const system::Finished finished = run(true, {"-c", explicit_path(input), "-o", words.back()});
    if (finished.status != 0) return compile_error(finished);
  }
  const system::Finished finished = run(is_all_c, words);
  return finished.status != 0 ? std::optional(compile_error(finished)) : std::nullopt;
}

std::uint64_t ExploredProgram::hash() const {
  std::string bytes = system::read_file(command_[0], largest_executable);
  for (std::size_t i = 1; i < command_.size(); ++i) bytes.append(1, '\0').append(command_[i]);
  return hash_of(bytes);
}

runtime::Result ExploredProgram::explore(
    const runtime::Request& request, const system::Budget& budget,
    const std::function<void(const runtime::Status&)>& on_status) const {
  // Where this is allowed, a program that sorts or hashes addresses does the same in each run.
  personality(ADDR_NO_RANDOMIZE);
  system::Process explorer({.command = command_,
                            .environment = {std::string(runtime::channel_variable) + "=1"},
                            .capture_errors = false});
  explorer.send(encode(request));
  explorer.close_input();
  const auto receive = [&](std::string& into) {
    return explorer.receive(into, 0.05) != system::Process::Received::end;
  };
  return runtime::supervise(explorer.id(), receive, budget, on_status);
}

void ExploredProgram::debug(const std::string& token) const {
  std::string line = fmt::format("{}={} gdb -q -ex run -ex backtrace --args",
                                 runtime::replay_variable, system::shell_quoted(token));
  for (const std::string& word : command_) line += ' ' + system::shell_quoted(word);
  if (std::system(line.c_str()) != 0) throw std::runtime_error("gdb could not be run, or failed");
}

}  // namespace seriatim::cli
