#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "civl/layers/flow_graph.hpp"
#include "civl/syntax/components.hpp"
#include "civl/syntax/program.hpp"

// A program is a stack of layers. At each one, a procedure of a lower layer is its atomic action,
// and the others are code. This is where the two notations meet: what follows asks the Layout how a
// call or a clause looks from a layer, and no longer cares how that was written or inferred.
namespace seriatim::civl {

// The layer of code that has none: actions and sequential procedures.
constexpr int no_layer = -1;

// Where a check comes from.
struct Origin {
  const Procedure* procedure = nullptr;
  int layer = no_layer;
};

struct Outline {
  FlowGraph graph;
  // In the paper's notation, for each procedure that is not simply put in line in its callers.
  std::optional<FlowGraph> flat;
  // The layers that its annotations belong to: its own, or else each of its callers'.
  std::vector<int> hosts;
  VariableSet writes;       // The globals that it may change, at its own layer.
  VariableSet spawn_reads;  // Those that the preconditions of the threads that it starts read.
  int yields_up_to = -1;    // For a helper, the highest layer at which it may yield.
  bool is_root = false;     // Nothing outside its own recursion calls it, or it is spawned.
  bool is_called = false;
  bool is_spawned = false;
  bool goes_in_line = false;  // A helper that is not recursive.
  // In the paper's notation, whether it or anything that it waits for has a `yield`, and whether
  // they start a thread that depends on them: for a permission, or for a claim about globals.
  bool pauses = false;
  bool starts_dependant = false;
};

// What a call is at one layer.
struct CallView {
  enum class Kind {
    nothing,    // It belongs to other layers.
    ghost,      // Pure code, or an action called from an action.
    contract,   // A sequential or mover procedure, known by its specification.
    helper,     // In the paper's notation, a procedure with no action.
    action,     // One step; none, if `action` is null.
    invariant,  // A yield.
    yielding,   // A procedure that yields on entry and on exit.
    spawn,
  };

  Kind kind = Kind::nothing;
  Mover mover = Mover::both;
  const Procedure* action = nullptr;
};

enum class Role { ignored, assumed, checked };

class Layout {
 public:
  explicit Layout(const Program& laid_out) : program(laid_out) {}

  const Outline& operator[](const Procedure* procedure) const { return outlines.at(procedure); }
  bool paper() const { return program.notation == Notation::paper; }
  bool is_helper(const Procedure& procedure) const {
    return paper() && procedure.kind == Procedure::Kind::concurrent && !procedure.action;
  }
  // Whether the command is, in the paper's notation, a non-mover step of its own.
  bool is_step(const Command& command) const;

  CallView view(const Statement& statement, const Call& call, int layer) const;
  // What to do at `layer` with a clause of a procedure whose annotations belong to `host`.
  Role role(const Clause& clause, int host, int layer) const;
  // Whether callers at the procedure's own layer may rely on the postcondition after a yield.
  bool is_exported(const Procedure& procedure, const Clause& postcondition) const;

  // The globals that a call or a command may change.
  VariableSet writes(const Statement& statement, const Call& call, int layer) const;
  VariableSet writes(const Command& command, int layer) const;
  // Those that must not change, until the next yield, for the threads that a call starts.
  VariableSet spawn_reads(const Statement& statement, const Call& call, int layer) const;
  bool may_yield(const Command& command, int layer) const;
  // Whether it is a root of the paper's notation whose start no `async call` vouches for.
  bool starts_unchecked(const Procedure& procedure) const;
  // Whether other threads may run, at a yield inside a callee, before its first fragment commits.
  bool may_start_late(const Procedure& procedure, int layer) const;

  // Whether a variable holds permissions that are disjoint from all others, while it is available.
  bool is_linear(const Variable& variable) const;
  // In Boogie's notation, the types that contain a `One`.
  bool holds_permissions(const Type* type) const;

  const Program& program;
  std::vector<int> layers;  // Those with anything to check, in rising order.
  std::unordered_map<const Procedure*, Outline> outlines;
  std::unordered_map<const Statement*, VariableSet> held_at_yield;
  std::optional<Components<Procedure>> recursion;  // Of the calls that wait for their callee.

 private:
  mutable std::unordered_map<const Type*, bool> permission_types_;
};

// The action that stands for a procedure at a higher layer; null if it has none there.
const Procedure* action_at(const Procedure& procedure, int layer);

bool has_gate(const Procedure& action);

// Whether a parameter is also one of the procedure's action.
bool is_visible(const Procedure& procedure, const Variable& parameter);

// The layers at which a call to pure code runs.
LayerRange ghost_layers(const Call& call);

// The procedures that a body calls, with or without those that it spawns.
std::vector<const Procedure*> callees_of(const Procedure& procedure, bool with_spawned);

// Infers or checks the layers, then checks linearity. Null if there are errors.
std::unique_ptr<Layout> lay_out(Program& program, Diagnostics& diagnostics);

}  // namespace seriatim::civl
