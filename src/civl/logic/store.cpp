#include "civl/logic/store.hpp"

namespace seriatim::civl {

Store::Store(std::function<Term(const Variable*)> make)
    : source_(std::make_shared<Source>(Source{std::move(make)})) {}

Term Store::operator[](const Variable* global) const {
  if (const auto written = written_.find(global); written != written_.end()) return written->second;
  Term& value = source_->made[global];
  if (!value) value = source_->make(global);
  return value;
}

Store Store::choose(smt::Terms& terms, Term condition, const Store& yes, const Store& no) {
  if (yes.source_ != no.source_) {
    return Store([&terms, condition, yes, no](const Variable* global) {
      const Term first = yes[global];
      return terms.ite(condition, first, no[global]);
    });
  }
  Store merged = yes;
  for (const Store* side : {&yes, &no}) {
    for (auto [global, value] : side->written_)
      merged.set(global, terms.ite(condition, yes[global], no[global]));
  }
  return merged;
}

}  // namespace seriatim::civl
