#include "cli/parse.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/manual.hpp"

namespace seriatim::cli {
namespace {

// CLI11's own check names the largest double in its message.
std::string require_amount(const std::string& text) {
  double amount = 0;
  if (CLI::detail::lexical_cast(text, amount) && amount >= 0 && amount < 1e19) return {};
  return fmt::format("expected a number that is not negative, found '{}'", text);
}

struct Declare {
  CLI::App& app;
  const Option& option;

  CLI::Option* operator()(bool* flag) const {
    return app.add_flag(option.name, *flag, option.help);
  }
  CLI::Option* operator()(std::string* text) const {
    return app.add_option(option.name, *text, option.help);
  }
  CLI::Option* operator()(std::vector<std::string>* texts) const {
    return app.add_option(option.name, *texts, option.help)->allow_extra_args(false);
  }
  template <class Number>
  CLI::Option* operator()(std::optional<Number>* number) const {
    return store(number)->check(require_amount);
  }
  CLI::Option* operator()(Size size) const {
    return store(size.bytes)->transform(CLI::AsSizeValue(false).description(""));
  }

  template <class Number>
  CLI::Option* store(std::optional<Number>* number) const {
    const auto assign = [number](const Number& value) { *number = value; };
    return app.add_option_function<Number>(option.name, assign, option.help);
  }
};

void declare(CLI::App& app, const Description& command, Parsed& parsed) {
  CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
  subcommand.add_option(command.inputs_name, parsed.inputs, command.inputs_help)
      ->required()
      ->type_name("");
  for (const Option& option : command.options) {
    CLI::Option* declared = std::visit(Declare{subcommand, option}, option.target);
    declared->type_name(option.value_name)->required(option.required);
    if (!option.choices.empty())
      declared->transform(CLI::IsMember(option.choices, CLI::ignore_case));
  }
  std::string footer;
  if (!command.passed_on_help.empty()) footer += "After --: " + command.passed_on_help + "\n\n";
  footer += "Examples:\n";
  for (const Example& example : command.examples) {
    footer += fmt::format("  # {}\n  {}\n", example.purpose, example.command);
  }
  subcommand.footer(footer + '\n' + exit_statuses);
}

}  // namespace

Parsed parse(const std::vector<Description>& commands, std::vector<std::string> words) {
  Parsed parsed;
  CLI::App app(product_summary, "seriatim");
  app.set_version_flag("--version", "seriatim " SERIATIM_VERSION);
  app.require_subcommand(0, 1);
  bool wants_manual = false;
  std::string shell;
  app.add_flag("--man", wants_manual, "Print the man page");
  app.add_option("--completion", shell, "Print a completion script for a shell")
      ->type_name("SHELL")
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  std::string footer = "Examples:\n";
  for (const Description& command : commands) {
    declare(app, command, parsed);
    footer += fmt::format("  {}\n", command.examples.front().command);
  }
  app.footer(footer + '\n' + exit_statuses);

  const auto named = std::ranges::find(commands, words.empty() ? "" : words[0], &Description::name);
  const auto separator = std::ranges::find(words, "--");
  if (named != commands.end() && !named->passed_on_help.empty() && separator != words.end()) {
    parsed.passed_on.assign(separator + 1, words.end());
    words.erase(separator, words.end());
  }

  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    return {.answer = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.answer = std::string(version.what()) + '\n'};
  } catch (const CLI::ParseError& mistake) {
    throw UsageError(mistake.what());
  }
  if (wants_manual) return {.answer = man_page(commands)};
  if (!shell.empty()) return {.answer = completion_script(shell, commands)};
  if (named == commands.end()) throw UsageError("name a command first: check, explore or prove");
  parsed.command = static_cast<std::size_t>(named - commands.begin());
  return parsed;
}

}  // namespace seriatim::cli
