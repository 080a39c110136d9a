#include "cli/manual.hpp"

#include <fmt/format.h>

namespace seriatim::cli {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";  // Keeps a leading dot from being read as a request.
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '\n':
        escaped += ' ';
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string entry(std::string_view term, std::string_view value, std::string_view help) {
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(term), roff(value), roff(help));
}

std::string section_of(const Description& command) {
  std::string page = fmt::format(".SH \"seriatim {}\"\n{}\n", command.name, roff(command.summary));
  page += entry(command.inputs_name + "...", "", command.inputs_help);
  for (const Option& option : command.options) {
    const std::string choices = fmt::format("{}", fmt::join(option.choices, "|"));
    page += entry(option.name, choices.empty() ? option.value_name : choices, option.help);
  }
  if (!command.passed_on_help.empty()) page += entry("--", "WORD...", command.passed_on_help);
  page += ".SS Examples\n";
  for (const Example& example : command.examples)
    page += entry(example.command, "", example.purpose);
  return page;
}

}  // namespace

std::string man_page(const std::vector<Description>& commands) {
  std::string page = ".\\\" -*- coding: UTF-8 -*-\n";
  page += ".TH SERIATIM 1 \"\" \"Seriatim " SERIATIM_VERSION "\" \"User Commands\"\n";
  page += fmt::format(".SH NAME\nseriatim \\- {}\n.SH SYNOPSIS\n", product_summary);
  for (const Description& command : commands) {
    page += fmt::format("\\fBseriatim {}\\fR [\\fIOPTION\\fR]... \\fI{}\\fR...\n.br\n",
                        command.name, roff(command.inputs_name));
  }
  for (const Description& command : commands) page += section_of(command);
  return page + fmt::format(".SH \"EXIT STATUS\"\n{}\n{}\n", exit_statuses,
                            "With several inputs, the worst: error, then violated, then unknown.");
}

}  // namespace seriatim::cli
