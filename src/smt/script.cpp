#include "smt/script.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <utility>

namespace seriatim::smt {
namespace {

const char* spelling(Op op) {
  constexpr const char* spellings[] = {
      "true", "false",  "",        "",       "",      "not", "and",    "or",    "=>",
      "=",    "ite",    "+",       "-",      "*",     "div", "mod",    "/",     "<",
      "<=",   "to_int", "to_real", "select", "store", "",    "forall", "exists"};
  return spellings[static_cast<int>(op)];
}

std::vector<const Sort*> parts_of(const Sort* sort) {
  std::vector<const Sort*> parts = sort->arguments;
  for (const Constructor& constructor : sort->constructors) {
    for (const Symbol* field : constructor.fields) parts.push_back(field->range);
  }
  return parts;
}

std::vector<const Sort*> reachable_from(const Sort* sort) {
  std::vector<const Sort*> found{sort};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const Sort* part : parts_of(found[i])) {
      if (std::ranges::count(found, part) == 0) found.push_back(part);
    }
  }
  return found;
}

class Writer {
 public:
  Script write(const Terms& terms, Term formula, const TermList& probes) {
    require(formula);
    for (Term axiom : terms.general_axioms) require(axiom);

    for (std::size_t i = 0; i < asserted_.size(); ++i) count(asserted_[i]);

    out_ = "(assert ";
    std::size_t lets = 0;
    TermList defined;
    for (Term term : closed_) {
      const Use use = uses_[term];
      if (use.count == 1 && !use.under_quantifier) continue;
      lets += bind(term);
      if (use.under_quantifier) defined.push_back(term);
    }
    out_ += "(and true";
    for (Term term : defined) equate(term);
    // The formula comes last, as a solver's heuristics expect of a goal.
    for (auto axiom = asserted_.rbegin(); axiom != asserted_.rend(); ++axiom) {
      out_ += "\n ";
      print(*axiom);
    }
    out_.append(lets + 2, ')');
    out_ += '\n';
    const bool is_local = is_local_;
    define_probes(probes);
    return {declarations_ + out_, probes.size(), is_local, passes_arrays_ && !equates_arrays_};
  }

 private:
  struct Use {
    int count = 0;
    int name = 0;  // Zero while it has none.
    // A value that a quantified formula reads becomes a constant, so that triggers can mention it.
    bool under_quantifier = false;
  };

  void require(Term formula, bool is_local = false) {
    if (!required_.insert(formula).second) return;
    asserted_.push_back(formula);
    is_local_ = is_local_ && (is_local || !is_universal(formula, true));
  }

  // Whether asserting the formula, or denying it, says something of every value.
  bool is_universal(Term formula, bool asserted) {
    if (!formula->has_quantifier || !examined_.emplace(formula, asserted).second) return false;
    if (formula->is_quantifier())
      return (formula->op == Op::forall) == asserted || is_universal(formula->body(), asserted);
    if (formula->op < Op::negation || formula->op > Op::implication) return true;
    for (std::size_t i = 0; i < formula->arguments.size(); ++i) {
      const bool flips = formula->op == Op::negation || (formula->op == Op::implication && i == 0);
      if (is_universal(formula->arguments[i], asserted != flips)) return true;
    }
    return false;
  }

  void count(Term term) {
    if (term->op == Op::hint || uses_[term].count++ > 0) return;
    declare(term->sort);
    equates_arrays_ |= term->op == Op::equal && term->arguments[0]->sort->kind == Sort::Kind::array;
    for (Term argument : term->arguments) {
      count(argument);
      if (!term->is_closed() && argument->is_closed() &&
          argument->sort->kind != Sort::Kind::boolean && argument->op != Op::constant_array) {
        uses_[argument].under_quantifier = true;
      }
    }
    if (term->op == Op::bound || term->is(Symbol::Kind::uninterpreted)) declare(term);
    if (term->is_closed() && !term->arguments.empty()) closed_.push_back(term);
  }

  void declare(Term term) {
    const Symbol* symbol = term->symbol;
    const auto [entry, added] = names_.try_emplace(symbol);
    if (!added) return;
    entry->second = '|' + harmless(symbol->name) + '@' + std::to_string(names_.size()) + '|';
    if (term->op == Op::bound) return;
    passes_arrays_ |= !symbol->is_lambda &&
                      std::ranges::count(symbol->domain, Sort::Kind::array, &Sort::kind) > 0;
    declarations_ += "(declare-fun " + entry->second + " (";
    for (const Sort* sort : symbol->domain) declarations_ += sort->text + ' ';
    declarations_ += ") " + symbol->range->text + ")\n";
    for (Term axiom : symbol->axioms) require(axiom, symbol->has_local_axioms);
  }

  // Datatypes that mention each other are declared together, after all else that they mention.
  void declare(const Sort* sort) {
    if (sort->kind <= Sort::Kind::real || sorts_.contains(sort)) return;
    std::vector<const Sort*> group = reachable_from(sort);
    std::erase_if(group, [&](const Sort* other) {
      return std::ranges::count(reachable_from(other), sort) == 0;
    });
    sorts_.insert(group.begin(), group.end());
    std::string heads;
    std::string bodies;
    for (const Sort* member : group) {
      for (const Sort* part : parts_of(member)) declare(part);
      for (Term axiom : member->axioms) require(axiom, member->has_local_axioms);
      if (member->kind == Sort::Kind::abstract)
        declarations_ += "(declare-sort " + member->text + " 0)\n";
      if (member->kind != Sort::Kind::datatype) continue;
      heads += '(' + member->text + " 0)";
      bodies += '(';
      for (const Constructor& constructor : member->constructors) {
        bodies += '(' + constructor.make->text;
        for (const Symbol* field : constructor.fields)
          bodies += " (" + field->text + ' ' + field->range->text + ')';
        bodies += ')';
      }
      bodies += ')';
    }
    if (!heads.empty()) declarations_ += "(declare-datatypes (" + heads + ") (" + bodies + "))\n";
  }

  // Names a term. Returns whether that took a `let`, which the caller must close.
  bool bind(Term term) {
    const int name = ++last_name_;
    const bool by_let = !uses_[term].under_quantifier;
    if (by_let) {
      out_ += "(let (($" + std::to_string(name) + ' ';
      print_in_full(term);
      out_ += "))\n";
    }
    uses_[term].name = name;
    return by_let;
  }

  void equate(Term term) {
    const std::string constant = '$' + std::to_string(uses_[term].name);
    declarations_ += "(declare-fun " + constant + " () " + term->sort->text + ")\n";
    out_ += "\n (= " + constant + ' ';
    print_in_full(term);
    out_ += ')';
  }

  // As abbreviations, which cost the solver nothing until it has a model.
  void define_probes(const TermList& probes) {
    uses_.clear();
    closed_.clear();
    for (Term probe : probes) count(probe);
    const auto define = [&](const std::string& name, Term term) {
      out_ += "(define-fun " + name + " () " + term->sort->text + ' ';
      print(term);
      out_ += ")\n";
    };
    for (Term term : closed_) {
      if (uses_[term].count == 1) continue;
      define('$' + std::to_string(++last_name_), term);
      uses_[term].name = last_name_;
    }
    for (std::size_t i = 0; i < probes.size(); ++i)
      define("|probe " + std::to_string(i) + '|', probes[i]);
  }

  void print(Term term) {
    const int name = uses_[term].name;
    if (name == 0) return print_in_full(term);
    out_ += '$';
    out_ += std::to_string(name);
  }

  void print_in_full(Term term) {
    if (term->is_quantifier()) return print_quantifier(term);
    if (term->op == Op::integer) {
      const std::string digits = std::to_string(term->value);
      out_ += term->value < 0 ? "(- " + digits.substr(1) + ')' : digits;
      return;
    }
    if (!term->arguments.empty()) out_ += '(';
    if (term->op == Op::constant_array) {
      out_ += "(as const " + term->sort->text + ')';
    } else if (!term->symbol) {
      out_ += spelling(term->op);
    } else {
      out_ += term->symbol->kind == Symbol::Kind::uninterpreted ? names_[term->symbol]
                                                                : term->symbol->text;
    }
    for (Term argument : term->arguments) {
      out_ += ' ';
      print(argument);
    }
    if (!term->arguments.empty()) out_ += ')';
  }

  // Counts the uses of open terms within one quantifier's body, without entering inner ones.
  static void count_open(Term term, absl::flat_hash_map<Term, int>& counts, TermList& order) {
    if (term->is_closed() || term->arguments.empty() || counts[term]++ > 0) return;
    if (!term->is_quantifier()) {
      for (Term argument : term->arguments) count_open(argument, counts, order);
    }
    order.push_back(term);
  }

  void print_quantifier(Term quantifier) {
    // An inner quantifier may bind the same variables again, so outer names do not reach into it.
    std::vector<std::pair<Term, int>> outer;
    for (Term term : open_names_) outer.emplace_back(term, std::exchange(uses_[term].name, 0));
    open_names_.clear();
    out_ += std::string("(") + spelling(quantifier->op) + " (";
    for (Term variable : quantifier->variables())
      out_ += '(' + names_[variable->symbol] + ' ' + variable->sort->text + ')';
    const bool has_patterns = std::ranges::count(quantifier->arguments, Op::pattern, &Node::op) > 0;
    out_ += has_patterns ? ") (! " : ") ";

    absl::flat_hash_map<Term, int> counts;
    TermList order;
    count_open(quantifier->body(), counts, order);
    for (Term term : order) {
      if (counts[term] > 1 && bind(term)) open_names_.push_back(term);
    }
    print(quantifier->body());
    out_.append(open_names_.size(), ')');
    for (Term term : std::exchange(open_names_, {})) uses_[term].name = 0;

    for (Term annotation : quantifier->arguments) {
      if (annotation->op != Op::pattern) continue;
      out_ += " :pattern (";
      for (Term part : annotation->arguments) print(part);
      out_ += ')';
    }
    out_ += has_patterns ? "))" : ")";
    for (auto [term, name] : outer) {
      uses_[term].name = name;
      open_names_.push_back(term);
    }
  }

  std::string declarations_;
  std::string out_;
  TermList asserted_;
  absl::flat_hash_set<Term> required_;
  absl::flat_hash_map<Term, Use> uses_;
  absl::flat_hash_map<const Symbol*, std::string> names_;
  absl::flat_hash_set<const Sort*> sorts_;
  TermList closed_;  // Parts before wholes.
  TermList open_names_;
  int last_name_ = 0;
  absl::flat_hash_set<std::pair<Term, bool>> examined_;
  bool is_local_ = true;
  bool passes_arrays_ = false;
  bool equates_arrays_ = false;
};

}  // namespace

Script write_script(const Terms& terms, Term formula, const TermList& probes) {
  return Writer().write(terms, formula, probes);
}

}  // namespace seriatim::smt
