#pragma once

#include <optional>

#include "civl/syntax/lexer.hpp"
#include "smt/cache.hpp"

namespace seriatim::civl {

// Remembers that a whole program holds, so that a change to its comments or its layout costs
// nothing.
class Memo {
 public:
  struct Entry {
    std::size_t obligations = 0;
    std::vector<Span> assumed_to_end = {};
  };

  // `options` are those that bear on the verdict.
  Memo(const Sources& sources, std::string_view options);

  std::optional<Entry> recall(smt::Cache& cache) const;
  void keep(const Entry& entry, smt::Cache& cache) const;

 private:
  std::vector<Span> tokens_;  // A place is kept as the ranks of its first and last tokens.
  std::string digest_;
};

}  // namespace seriatim::civl
