#include "civl/prover/trust.hpp"

#include <fmt/core.h>

#include <map>

#include "civl/syntax/walk.hpp"

namespace seriatim::civl {

std::vector<std::string> list_trusted(const Layout& layout) {
  const Program& program = layout.program;
  std::map<Span, std::string> trusted;
  const auto quote = [&](Span span) { trusted.emplace(span, program.sources.quote(span)); };
  const auto quote_free = [&](const std::vector<Clause>& clauses) {
    for (const Clause& clause : clauses) {
      if (clause.free && !layout.paper()) quote(clause.span);
    }
  };
  for (const Axiom& axiom : program.axioms) {
    if (!axiom.from_library) quote(axiom.clause.span);
  }
  for (const Function* function : program.functions) {
    if (function->recursion)
      trusted.emplace(
          function->name.span,
          fmt::format("that the recursive function {} is well defined", function->name.text));
  }
  for (const Procedure* procedure : program.procedures) {
    const bool is_code = procedure->kind == Procedure::Kind::concurrent ||
                         procedure->kind == Procedure::Kind::sequential;
    if (!is_code ||
        (procedure->from_library && (procedure->has_body || !layout[procedure].is_called)))
      continue;
    if (is_builtin(*procedure, "Copy") || is_builtin(*procedure, "Assume")) continue;
    if (!procedure->has_body)
      trusted.emplace(procedure->name.span,
                      fmt::format("procedure {}, which has no body", procedure->name.text));
    quote_free(procedure->requirements);
    quote_free(procedure->guarantees);
    walk(procedure->body, [&](const Statement& statement) {
      const auto is_hint = [](const Clause& clause) {
        return clause.condition->kind == Expr::Kind::boolean && clause.condition->text == "true";
      };
      const bool assumes = statement.kind == Statement::Kind::assumption &&
                           !std::ranges::all_of(statement.clauses, is_hint);
      if (assumes || (!statement.calls.empty() && is_builtin(*statement.calls[0].callee, "Assume")))
        quote(statement.span);
      for (const Clause& clause : statement.clauses) {
        if (clause.free) quote(clause.span);
      }
    });
    // Boogie's notation describes a library, whose callers answer for its gates.
    if (layout.paper() || !procedure->action || !layout[procedure].is_root ||
        layout[procedure].is_spawned || !procedure->has_body)
      continue;
    if (has_gate(*procedure->action))
      trusted.emplace(procedure->name.span,
                      fmt::format("that the gate of {} holds from each call until it takes effect",
                                  procedure->name.text));
  }
  std::vector<std::string> lines;
  for (const auto& [span, text] : trusted)
    lines.push_back(fmt::format("{} ({})", text, program.sources.place(span)));
  return lines;
}

}  // namespace seriatim::civl
