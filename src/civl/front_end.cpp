#include "civl/front_end.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <stdexcept>

#include "civl/syntax/parser.hpp"
#include "civl/types/checker.hpp"

namespace seriatim::civl {
namespace {

// The build turns each file of library/ into a string.
constexpr std::pair<const char*, const char*> built_in[] = {
#include "libraries.inc"
};

Notation notation_of(const std::string& name) {
  const bool boogie = name.size() >= 4 && strcasecmp(name.c_str() + name.size() - 4, ".bpl") == 0;
  return boogie ? Notation::boogie : Notation::paper;
}

Parsed refusal(std::string kind, std::string message, std::string file = {}) {
  Parsed parsed;
  parsed.errors.push_back({.verdict = Verdict::error,
                           .kind = std::move(kind),
                           .message = std::move(message),
                           .where = {.file = std::move(file)}});
  return parsed;
}

}  // namespace

std::vector<std::string> library_names() {
  std::vector<std::string> names;
  for (auto [name, text] : built_in) names.emplace_back(name);
  return names;
}

Parsed parse_program(std::vector<Source> sources, const std::vector<std::string>& libraries) {
  if (sources.empty()) return refusal("usage", "there is no file to read");
  for (const std::string& name : libraries) {
    if (std::ranges::count(library_names(), name) > 0) continue;
    return refusal("usage", fmt::format("there is no library named `{}`", name));
  }
  auto program = std::make_unique<Program>();
  Diagnostics diagnostics(program->sources);
  const std::string first_name = sources[0].name;
  program->notation = notation_of(first_name);
  const auto parse = [&](Source source, Notation notation) {
    Parser(*program, program->sources.add(std::move(source)), notation, diagnostics).parse();
  };
  for (auto [name, text] : built_in) {
    if (name != std::string_view("base") && std::ranges::count(libraries, name) == 0) continue;
    parse({fmt::format("<library {}>", name), text, true}, Notation::boogie);
  }
  for (Source& source : sources) {
    if (notation_of(source.name) != program->notation) {
      return refusal("usage", "one program cannot mix .bpl files with the paper's notation",
                     source.name);
    }
    parse(std::move(source), program->notation);
  }

  // An elided action leaves a whole tree, so what else is missing can be reported with it.
  std::vector<report::Finding> errors = diagnostics.take();
  if (std::ranges::all_of(errors, [](const auto& error) { return error.kind == "elision"; })) {
    try {
      Checker(*program, diagnostics).check();
    } catch (const std::length_error& error) {
      return refusal("limit", error.what(), first_name);
    }
    std::vector<report::Finding> later = diagnostics.take();
    errors.insert(errors.begin(), later.begin(), later.end());
  }
  if (!errors.empty()) program.reset();
  return {std::move(program), std::move(errors)};
}

}  // namespace seriatim::civl
