#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "civl/syntax/program.hpp"

namespace seriatim::civl {

struct Command {
  enum class Kind {
    statement,   // A simple statement.
    read_guard,  // The step that reads the globals in a branch's or a loop's condition.
    loop_test,   // An inverted loop's invariants hold here, before its condition is tested.
    enter,       // The call's arguments pass to `frame`, whose body follows in line.
    leave,       // And its results pass back.
  };

  Kind kind = Kind::statement;
  const Statement* statement = nullptr;
  const Procedure* frame = nullptr;  // Whose text it is, and so what `old` means in it.
  // The locals that hold permissions.
  VariableSet held_before = {};
  VariableSet held_after = {};
};

struct Loop {
  Span span;
  const Procedure* frame = nullptr;
  const Statement* statement = nullptr;  // Null for a loop made of gotos.
  bool is_inverted = false;              // Then its condition is true at its head.
  std::vector<const Clause*> invariants = {};
  std::vector<const Measure*> measures = {};
  const Clause* yields = nullptr;  // Its {:yields} annotation.
  std::vector<int> blocks = {};

  // Whether other threads may run each time that control reaches its head.
  bool yields_at(int layer) const {
    return yields && (yields->attributes.layers.empty() || layer <= yields->attributes.layers[0]);
  }
};

struct Block {
  Span span;  // Of what ends it: a condition, a goto, a return or the closing brace.
  const Procedure* frame = nullptr;
  std::vector<Command> commands = {};
  // With a condition, the first successor is taken if it is true. Without, any is. With no
  // successor the procedure returns.
  const Expr* condition = nullptr;
  std::vector<int> successors = {};
  std::optional<Loop> loop = {};  // The one that this block is the head of.
  VariableSet held = {};          // On entry.
};

// A body as blocks in reverse postorder: an edge that does not lead to a later block closes a loop.
struct FlowGraph {
  std::vector<Block> blocks;
};

// The body as it is written.
FlowGraph build_flow_graph(const Procedure& procedure, Notation notation, Diagnostics& diagnostics);

// The body with the chosen callees in line, so that a fragment between yields is a path in one
// graph. Loops are inverted, `if (c) do ... while (c)`, so that the last iteration leads straight
// out and may be the one that takes effect.
FlowGraph build_flat_graph(const Procedure& procedure,
                           const std::function<bool(const Procedure&)>& goes_in_line,
                           Diagnostics& diagnostics);

// Whether a statement of the paper's notation, or the test of its condition, reads or writes a
// global.
bool touches_global(const Statement& statement);
bool reads_global(const Expr& expr);

}  // namespace seriatim::civl
