#pragma once

#include <functional>
#include <map>
#include <memory>

#include "civl/syntax/program.hpp"
#include "smt/term.hpp"

namespace seriatim::civl {

using smt::Term;
using smt::TermList;
using Values = std::map<const Variable*, Term, ByDeclaration>;

// The globals at one instant. A value is made when it is first read, so forgetting or merging all
// the globals costs nothing for those that a proof never mentions.
class Store {
 public:
  Store() = default;
  explicit Store(std::function<Term(const Variable*)> make);

  Term operator[](const Variable* global) const;
  void set(const Variable* global, Term value) { written_[global] = value; }
  // The first values of those that have been read, here or in any copy.
  const Values& read_so_far() const { return source_->made; }

  static Store choose(smt::Terms& terms, Term condition, const Store& yes, const Store& no);

 private:
  struct Source {
    std::function<Term(const Variable*)> make;
    Values made = {};
  };
  std::shared_ptr<Source> source_;
  Values written_;
};

}  // namespace seriatim::civl
