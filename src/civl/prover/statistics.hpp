#pragma once

#include "civl/prover/discharge.hpp"
#include "report/report.hpp"

namespace seriatim::civl {

// Adds the outcomes to the ledger's tallies. Returns how many obligations there are in all.
std::size_t tally_outcomes(Ledger& ledger, const std::vector<Outcome>& outcomes);

// The obligations by kind and by how they were settled, and the slowest.
void add_statistics(const Ledger& ledger, const std::vector<Outcome>& outcomes, std::size_t queries,
                    const Sources& sources, report::Report& report);

}  // namespace seriatim::civl
