#include "civl/prover/statistics.hpp"

#include <fmt/core.h>

#include <numeric>

#include "report/columns.hpp"
#include "report/wording.hpp"

namespace seriatim::civl {
namespace {

std::string slowest(const Ledger& ledger, const std::vector<Outcome>& outcomes,
                    const Sources& sources) {
  constexpr std::size_t most_listed = 5;
  constexpr double notable_seconds = 0.1;
  std::vector<std::size_t> order(outcomes.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t i) { return outcomes[i].seconds < notable_seconds; });
  std::ranges::sort(order, std::greater(), [&](std::size_t i) { return outcomes[i].seconds; });
  order.resize(std::min(order.size(), most_listed));
  std::string text;
  for (std::size_t i : order) {
    text += fmt::format("slow: {} at {}, {}\n", name_of(ledger.open[i].check),
                        sources.place(ledger.open[i].where),
                        report::describe_seconds(outcomes[i].seconds));
  }
  return text;
}

}  // namespace

std::size_t tally_outcomes(Ledger& ledger, const std::vector<Outcome>& outcomes) {
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    Tally& tally = ledger.tally(ledger.open[i].check);
    ++(outcomes[i].used_solver || !outcomes[i].holds() ? tally.by_solver : tally.by_cache);
    tally.solver_seconds += outcomes[i].seconds;
  }
  std::size_t total = 0;
  for (const Tally& tally : ledger.tallies) total += tally.total();
  return total;
}

void add_statistics(const Ledger& ledger, const std::vector<Outcome>& outcomes, std::size_t queries,
                    const Sources& sources, report::Report& report) {
  report::Fields by_kind;
  std::vector<std::vector<std::string>> rows{
      {"obligations", "all", "disjoint", "evident", "remembered", "solver", "time"}};
  for (std::size_t kind = 0; kind < check_names.size(); ++kind) {
    const Tally& tally = ledger.tallies[kind];
    if (tally.total() == 0) continue;

    const std::size_t counts[] = {tally.total(), tally.by_footprint, tally.by_inspection,
                                  tally.by_cache, tally.by_solver};
    report::Fields fields;
    rows.push_back({check_names[kind]});
    for (std::size_t count : counts) {
      fields.emplace_back(rows[0][rows.back().size()], count);
      rows.back().push_back(report::with_commas(count));
    }
    rows.back().push_back(tally.solver_seconds > 0 ? report::describe_seconds(tally.solver_seconds)
                                                   : "");
    fields.emplace_back("seconds", tally.solver_seconds);
    by_kind.emplace_back(check_names[kind], std::move(fields));
  }
  report.fields.emplace_back("statistics", std::move(by_kind));
  report.appendix += report::table(rows) +
                     fmt::format("solver queries: {}\n", report::with_commas(queries)) +
                     slowest(ledger, outcomes, sources);
}

}  // namespace seriatim::civl
