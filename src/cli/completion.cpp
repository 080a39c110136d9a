#include <fmt/format.h>

#include "cli/manual.hpp"
#include "system/process.hpp"

namespace seriatim::cli {
namespace {

std::string values_of(const Option& option) {
  const auto& values = option.choices.empty() ? option.suggestions : option.choices;
  return system::shell_quoted(fmt::format("{}", fmt::join(values, " ")));
}

// When nothing here matches, `-o default` has the shell complete a file name.
std::string bash_script(const std::vector<Description>& commands) {
  std::string names;
  std::string cases;
  for (const Description& command : commands) {
    names += command.name + ' ';
    std::string options;
    for (const Option& option : command.options) {
      options += option.name + ' ';
      if (option.value_name.empty()) continue;
      cases +=
          fmt::format("    '{} {} '*) words={} ;;\n", command.name, option.name, values_of(option));
    }
    cases += fmt::format("    '{} '*' -'*) words='{}--help' ;;\n", command.name, options);
  }
  return fmt::format(R"(_seriatim() {{
  local words= current=${{COMP_WORDS[COMP_CWORD]}}
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD-1]}} $current" in
{}  esac
  [ "$COMP_CWORD" = 1 ] && words='{}--help --version'
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _seriatim seriatim
)",
                     cases, names);
}

std::string fish_script(const std::vector<Description>& commands) {
  std::string script;
  for (const Description& command : commands) {
    script += fmt::format("complete -c seriatim -f -n __fish_use_subcommand -a {} -d {}\n",
                          command.name, system::shell_quoted(command.summary));
    for (const Option& option : command.options) {
      script += fmt::format("complete -c seriatim -n '__fish_seen_subcommand_from {}' -l {} -d {}",
                            command.name, option.name.substr(2), system::shell_quoted(option.help));
      if (!option.value_name.empty()) script += " -r -a " + values_of(option);
      script += '\n';
    }
  }
  return script;
}

}  // namespace

std::string completion_script(const std::string& shell, const std::vector<Description>& commands) {
  if (shell == "fish") return fish_script(commands);
  const char* preamble = shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "";
  return preamble + bash_script(commands);
}

}  // namespace seriatim::cli
