#include "smt/term.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>

#include "smt/rewrite.hpp"

namespace seriatim::smt {
namespace {

struct NodeHash {
  std::size_t operator()(Term node) const {
    std::uint64_t mixed =
        static_cast<std::uint64_t>(node->value) * 64 + static_cast<std::uint64_t>(node->op);
    for (Term argument : node->arguments) mixed = mixed * 0x9E3779B97F4A7C15 + argument->id;
    return absl::HashOf(mixed, node->symbol);
  }
};

struct NodeEqual {
  bool operator()(Term a, Term b) const {
    return a->op == b->op && a->sort == b->sort && a->symbol == b->symbol && a->value == b->value &&
           a->arguments == b->arguments;
  }
};

bool contains(const TermList& terms, Term term) {
  return std::ranges::find(terms, term) != terms.end();
}

// Replaces each largest part of a lambda's body that is free of its indices by a variable.
class HoleCutter {
 public:
  HoleCutter(Terms& terms, TermList indices) : terms_(terms), inside_(std::move(indices)) {}

  Term cut(Term term) {
    const bool is_annotation = term->op == Op::pattern || term->op == Op::hint;
    if (!is_annotation &&
        std::ranges::none_of(term->free, [&](Term v) { return contains(inside_, v); })) {
      fillings.push_back(term);
      return holes.emplace_back(
          terms_.bound("hole", -1 - static_cast<int>(holes.size()), term->sort));
    }
    if (const auto known = done_.find(term); known != done_.end()) return known->second;
    const std::size_t outside = inside_.size();
    if (term->is_quantifier()) std::ranges::copy(term->variables(), std::back_inserter(inside_));
    TermList arguments;
    for (Term argument : term->arguments) arguments.push_back(cut(argument));
    inside_.resize(outside);
    return done_[term] = terms_.rebuild(term, std::move(arguments));
  }

  TermList holes;
  TermList fillings;

 private:
  Terms& terms_;
  TermList inside_;
  Substitution done_;
};

}  // namespace

struct Terms::Tables {
  absl::flat_hash_set<Term, NodeHash, NodeEqual> nodes;
  absl::flat_hash_map<std::string, const Sort*> sorts;
  absl::flat_hash_map<std::string, int> uses_of_name;
  absl::flat_hash_map<std::pair<std::string, const Sort*>, const Symbol*> builtins;
  absl::flat_hash_map<std::tuple<std::string, int, const Sort*, std::vector<std::string>>, Term>
      variables;
  absl::flat_hash_map<TermList, const Symbol*> lambdas;
};

std::string harmless(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return c < ' ' || c > '~' || c == '|' || c == '\\'; }, '_');
  return name;
}

Terms::Terms() : tables_(std::make_unique<Tables>()) {
  sorts_.push_back({.kind = Sort::Kind::boolean, .text = "Bool"});
  sorts_.push_back({.kind = Sort::Kind::integer, .text = "Int"});
  sorts_.push_back({.kind = Sort::Kind::real, .text = "Real"});
  make(Op::truth, boolean_sort(), {});
  make(Op::falsity, boolean_sort(), {});
}

Terms::~Terms() = default;

// The mark keeps users' names apart from the solver's own.
std::string Terms::unique_text(const std::string& name) {
  const std::string safe = harmless(name);
  return fmt::format("|{}%{}|", safe, tables_->uses_of_name[safe]++);
}

const Sort* Terms::compound_sort(Sort::Kind kind, const char* head,
                                 std::vector<const Sort*> arguments) {
  std::string text = fmt::format("({}", head);
  for (const Sort* argument : arguments) text += ' ' + argument->text;
  text += ')';
  const Sort*& sort = tables_->sorts[text];
  if (!sort)
    sort =
        &sorts_.emplace_back(Sort{.kind = kind, .text = text, .arguments = std::move(arguments)});
  return sort;
}

const Sort* Terms::array_sort(std::vector<const Sort*> indices_then_value) {
  return compound_sort(Sort::Kind::array, "Array", std::move(indices_then_value));
}

const Sort* Terms::sequence_sort(const Sort* element) {
  return compound_sort(Sort::Kind::sequence, "Seq", {element});
}

Sort* Terms::new_sort(const std::string& name) {
  return &sorts_.emplace_back(Sort{.kind = Sort::Kind::abstract, .text = unique_text(name)});
}

void Terms::add_constructor(Sort& datatype, const std::string& name,
                            const std::vector<std::pair<std::string, const Sort*>>& fields) {
  const int number = static_cast<int>(datatype.constructors.size());
  const auto part = [&](Symbol::Kind kind, const std::string& known_as, std::string text,
                        const Sort* range, int field) {
    return new_symbol({.kind = kind,
                       .name = known_as,
                       .text = std::move(text),
                       .range = range,
                       .constructor = number,
                       .field = field});
  };
  Constructor made{.make = part(Symbol::Kind::constructor, name, unique_text(name), &datatype, 0)};
  made.test = part(Symbol::Kind::tester, name, fmt::format("(_ is {})", made.make->text),
                   boolean_sort(), 0);
  for (const auto& [field, sort] : fields) {
    made.fields.push_back(part(Symbol::Kind::selector, field, unique_text(field), sort,
                               static_cast<int>(made.fields.size())));
  }
  datatype.kind = Sort::Kind::datatype;
  datatype.constructors.push_back(std::move(made));
}

const Symbol* Terms::builtin(const std::string& text, const Sort* range) {
  const Symbol*& symbol = tables_->builtins[std::pair(text, range)];
  if (!symbol)
    symbol =
        new_symbol({.kind = Symbol::Kind::builtin, .name = text, .text = text, .range = range});
  return symbol;
}

Term Terms::intern(Node node) {
  if (++requests_ % 16'384 == 0 && watchdog) watchdog();
  if (const auto known = tables_->nodes.find(&node); known != tables_->nodes.end()) return *known;
  node.id = static_cast<std::uint32_t>(nodes_.size());
  node.has_quantifier = node.is_quantifier();
  for (Term argument : node.arguments) {
    node.has_quantifier |= argument->has_quantifier;
    node.free.insert(node.free.end(), argument->free.begin(), argument->free.end());
  }
  std::ranges::sort(node.free, {}, &Node::id);
  node.free.erase(std::unique(node.free.begin(), node.free.end()), node.free.end());
  if (node.is_quantifier()) {
    for (Term variable : node.variables()) std::erase(node.free, variable);
  }
  Node& stored = nodes_.emplace_back(std::move(node));
  if (stored.op == Op::bound) stored.free = {&stored};
  tables_->nodes.insert(&stored);
  return &stored;
}

Term Terms::make(Op op, const Sort* sort, TermList arguments) {
  return intern({.op = op, .sort = sort, .arguments = std::move(arguments)});
}

Term Terms::integer(std::int64_t value) {
  return intern({.op = Op::integer, .sort = integer_sort(), .value = value});
}

Term Terms::fresh(std::string name, const Sort* sort, std::vector<std::string> pools) {
  return apply(new_symbol({.name = std::move(name), .range = sort, .pools = std::move(pools)}), {});
}

Term Terms::bound(const std::string& name, int depth, const Sort* sort,
                  const std::vector<std::string>& pools) {
  has_pools_ |= !pools.empty();
  Term& variable = tables_->variables[std::tuple(name, depth, sort, pools)];
  if (!variable) {
    variable = intern({.op = Op::bound,
                       .sort = sort,
                       .symbol = new_symbol({.name = name, .range = sort, .pools = pools})});
  }
  return variable;
}

Term Terms::pattern(TermList terms) { return make(Op::pattern, boolean_sort(), std::move(terms)); }

Term Terms::hint(const std::string& pool, TermList terms) {
  return intern({.op = Op::hint,
                 .sort = boolean_sort(),
                 .symbol = builtin(pool, nullptr),
                 .arguments = std::move(terms)});
}

Term Terms::lambda(const TermList& indices, Term body) {
  std::vector<const Sort*> sorts;
  TermList standard;
  Substitution renaming;
  for (Term index : indices) {
    sorts.push_back(index->sort);
    standard.push_back(
        bound("index", -static_cast<int>(sorts.size()), index->sort, index->symbol->pools));
    renaming[index] = standard.back();
  }
  sorts.push_back(body->sort);
  HoleCutter cutter(*this, indices);
  const Term shape = instantiate(*this, cutter.cut(body), std::move(renaming));
  if (cutter.holes == TermList{shape}) return constant_array(array_sort(sorts), body);

  TermList variables = cutter.holes;
  variables.insert(variables.end(), standard.begin(), standard.end());
  TermList key = variables;
  key.push_back(shape);
  const Symbol*& function = tables_->lambdas[key];
  if (!function) {
    Symbol made{
        .name = "lambda", .range = array_sort(sorts), .has_local_axioms = true, .is_lambda = true};
    for (Term hole : cutter.holes) made.domain.push_back(hole->sort);
    function = new_symbol(std::move(made));
    standard.insert(standard.begin(), apply(function, cutter.holes));
    const Term element = select(standard);
    function->axioms = {
        quantifier(Op::forall, variables, equal(element, shape), {pattern({element})})};
  }
  return apply(function, cutter.fillings);
}

}  // namespace seriatim::smt
