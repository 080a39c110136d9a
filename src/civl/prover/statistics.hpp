#pragma once

#include "civl/prover/discharge.hpp"
#include "civl/prover/prover.hpp"

namespace seriatim::civl {

// Adds the outcomes to the ledger's tallies, and describes those in `proved`.
void add_statistics(Ledger& ledger, const std::vector<Outcome>& outcomes, std::size_t queries,
                    const Sources& sources, Proved& proved);

}  // namespace seriatim::civl
