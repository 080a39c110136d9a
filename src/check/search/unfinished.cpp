#include "check/search/unfinished.hpp"

#include "seriatim/detail/defaults.hpp"

namespace seriatim::checking {

Unfinished::Unfinished(std::span<const Index> ops, std::span<const Traits> traits) {
  detail::Numbering numbering;
  std::vector<Index> names;
  std::vector<Index> kind_of;
  for (const Index op : ops) {
    const Index name = traits[op].kind;
    const Index kind = numbering.number(name == none ? op : name, [&](Index known) {
      return name != none && names[known] == name;
    });
    if (kind == names.size()) names.push_back(name);
    kind_of.push_back(kind);
  }
  for (const Index i : sorted_by_key(kind_of, numbering.size())) {
    if (kind_of[i] == kinds_.size()) kinds_.push_back({static_cast<Index>(members_.size()), 0});
    ++kinds_.back().count;
    members_.push_back(ops[i]);
  }
}

void Unfinished::use(Index kind) {
  nodes_.push_back({kind, kinds_[kind].used++, depth(), uses()});
  path_.push_back(static_cast<Index>(nodes_.size() - 1));
}

}  // namespace seriatim::checking
