#pragma once

#include "civl/obligations/obligation.hpp"

// What bodies, actions and the search for schedules share: turning clauses into claims.
namespace seriatim::civl {

// Words for a claim that fails.
struct Occasion {
  std::string situation = {};  // "at this call"
  std::optional<Span> place = {};
  std::string note = {};
  bool leads = false;  // Whether the place, rather than the claim, is what to mend.
};

Claim claim_of(Machine& machine, const Clause& clause, const State& context, State& into);

// The claims that a clause makes in the state: its condition, or those of the invariant that it
// calls, whose arguments are read in `for_arguments`.
std::vector<Claim> claims_of(Machine& machine, const Clause& clause, const State& context,
                             const State& for_arguments, State& into);
std::vector<Claim> claims_of(Machine& machine, const Call& invariant, const State& context,
                             const State& for_arguments, State& into);

// The state as a callee sees it.
State context_of(const Call& call, const TermList& inputs, const State& caller,
                 const Program& program);

// Adds the obligation that the claim holds wherever `premise` does, and from then on assumes that.
void require(Machine& machine, Ledger& ledger, Check check, State& state, const Claim& claim,
             const Occasion& occasion, Term premise = nullptr);

// The paper's top-level invariants. One is at risk if it belongs to the layer, and the fragment
// writes what it reads.
bool is_at_risk(const Layout& layout, const Clause& invariant, int layer, const Fragment& fragment);
void assume_program_invariants(Machine& machine, State& state, int layer);
void require_program_invariants(Machine& machine, Ledger& ledger, State& state, int layer,
                                const Procedure& thread);

}  // namespace seriatim::civl
