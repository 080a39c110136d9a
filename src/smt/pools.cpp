// Quantifier instantiation from pools of terms, which Boogie programs ask for with {:pool} and
// {:add_to_pool}. Existential quantifiers are Skolemised, which may add to the pools; universal
// ones are instantiated, which may uncover more of both kinds; and so on until the pools stop
// growing.
#include <algorithm>
#include <map>

#include "smt/rewrite.hpp"

namespace seriatim::smt {
namespace {

constexpr int most_rounds = 5;
constexpr std::size_t most_instances = 20'000;

class Instantiator {
 public:
  Instantiator(Terms& terms, bool is_generous) : terms_(terms), is_generous_(is_generous) {}

  Term run(Term formula, const TermList& hints) {
    for (Term hint : hints) add(hint);
    Term result = formula;
    for (int round = 0; round < most_rounds; ++round) {
      const auto earlier = pools_;
      shares_names_ = is_generous_ && round == 0;
      available_ = pools_;
      done_[0].clear();
      done_[1].clear();
      instances_ = 0;
      result = expand(formula, true);
      if (pools_ == earlier || instances_ >= most_instances) break;
    }
    return with_lambda_instances(result);
  }

 private:
  void add(Term hint) {
    TermList& pool = pools_[hint->symbol->name];
    for (Term term : hint->arguments) {
      if (term->is_closed() && std::ranges::count(pool, term) == 0) pool.push_back(term);
    }
  }

  // Where the formula is asserted, the result follows from it; where it is denied, the reverse.
  Term expand(Term formula, bool asserted) {
    if (!formula->has_quantifier) return formula;
    if (const auto known = done_[asserted].find(formula); known != done_[asserted].end())
      return known->second;
    Term result = formula;
    TermList parts = formula->arguments;
    if (formula->is_quantifier()) {
      result = (formula->op == Op::forall) == asserted ? instances_of(formula, asserted)
                                                       : expand(skolemise(formula), asserted);
    } else if (Op::negation <= formula->op && formula->op <= Op::ite && formula->op != Op::equal) {
      for (std::size_t i = formula->op == Op::ite ? 1 : 0; i < parts.size(); ++i) {
        const bool flips =
            formula->op == Op::negation || (formula->op == Op::implication && i == 0);
        parts[i] = expand(parts[i], asserted != flips);
      }
      result = terms_.rebuild(formula, std::move(parts));
    }
    return done_[asserted][formula] = result;
  }

  Term skolemise(Term quantifier) {
    Term& body = skolemised_[quantifier];
    if (body) return body;
    Substitution constants;
    for (Term variable : quantifier->variables())
      constants[variable] = terms_.fresh(variable->symbol->name, variable->sort);
    for (Term variable : shares_names_ ? quantifier->variables() : TermList{}) {
      pools_[pool_of_namesakes(variable)].push_back(constants[variable]);
    }
    for (Term annotation : quantifier->arguments) {
      if (annotation->op == Op::hint) add(instantiate(terms_, annotation, constants));
    }
    return body = instantiate(terms_, quantifier->body(), constants);
  }

  static std::string pool_of_namesakes(Term variable) { return '"' + variable->symbol->name; }

  std::vector<std::string> pools_of(Term variable) const {
    std::vector<std::string> names = variable->symbol->pools;
    if (is_generous_) names.push_back(pool_of_namesakes(variable));
    return names;
  }

  bool are_pooled(const TermList& variables) const {
    return std::ranges::none_of(variables,
                                [&](Term variable) { return pools_of(variable).empty(); });
  }

  std::vector<Substitution> assignments(const TermList& variables, const Substitution& given) {
    std::vector<Substitution> all{given};
    for (Term variable : variables) {
      std::vector<Substitution> extended;
      for (const std::string& pool : pools_of(variable)) {
        for (Term term : available_[pool]) {
          if (term->sort != variable->sort) continue;
          for (const Substitution& partial : all) {
            if (++instances_ < most_instances) extended.emplace_back(partial)[variable] = term;
          }
        }
      }
      all = std::move(extended);
    }
    return all;
  }

  Term instances_of(Term quantifier, bool asserted) {
    if (!are_pooled(quantifier->variables())) return quantifier;
    TermList instances;
    for (const Substitution& values : assignments(quantifier->variables(), {})) {
      instances.push_back(expand(instantiate(terms_, quantifier->body(), values), asserted));
    }
    if (is_generous_) instances.push_back(quantifier);
    return asserted ? terms_.all(instances) : terms_.any(instances);
  }

  Term with_lambda_instances(Term formula) {
    TermList lambdas;
    for_each_subterm({formula}, [&](Term term) {
      if (term->op == Op::apply && term->symbol->is_lambda && term->is_closed())
        lambdas.push_back(term);
      return true;
    });
    available_ = pools_;
    TermList facts{formula};
    for (Term lambda : lambdas) {
      const Term definition = lambda->symbol->axioms[0];
      TermList indices = definition->variables();
      Substitution holes;
      for (std::size_t i = 0; i < lambda->arguments.size(); ++i)
        holes[indices[i]] = lambda->arguments[i];
      indices.erase(indices.begin(), indices.begin() + static_cast<std::ptrdiff_t>(holes.size()));
      if (!are_pooled(indices)) continue;
      for (const Substitution& values : assignments(indices, holes)) {
        facts.push_back(instantiate(terms_, definition->body(), values));
      }
    }
    return terms_.all(facts);
  }

  Terms& terms_;
  bool is_generous_;
  bool shares_names_ = false;
  std::map<std::string, TermList> pools_;
  std::map<std::string, TermList> available_;  // The pools as this round found them.
  Substitution skolemised_;
  Substitution done_[2];
  std::size_t instances_ = 0;
};

}  // namespace

Term instantiate_pools(Terms& terms, Term formula, const TermList& hints, bool is_generous) {
  return Instantiator(terms, is_generous).run(formula, hints);
}

}  // namespace seriatim::smt
