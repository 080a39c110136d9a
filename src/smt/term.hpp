#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

// Terms of first-order logic with arithmetic, arrays and datatypes. They are hash-consed, so equal
// terms are one pointer, and they simplify as they are built.
namespace seriatim::smt {

struct Node;
struct Symbol;
using Term = const Node*;
using TermList = std::vector<Term>;

struct Constructor {
  const Symbol* make = nullptr;
  const Symbol* test = nullptr;
  std::vector<const Symbol*> fields;
};

struct Sort {
  enum class Kind { boolean, integer, real, array, sequence, abstract, datatype };

  Kind kind = Kind::boolean;
  std::string text;                    // In SMT-LIB.
  std::vector<const Sort*> arguments;  // An array's indices and then its values.
  std::vector<Constructor> constructors;
  bool has_local_axioms = false;
  mutable TermList axioms;  // Sent with each query that mentions the sort.
};

struct Symbol {
  enum class Kind { uninterpreted, builtin, constructor, selector, tester };

  Kind kind = Kind::uninterpreted;
  std::string name;  // As users know it.
  std::string text;  // In SMT-LIB. Uninterpreted symbols are numbered by each query instead.
  std::vector<const Sort*> domain;
  const Sort* range = nullptr;
  int constructor = 0;  // For the parts of a datatype: which constructor, and which of its fields.
  int field = 0;
  std::vector<std::string> pools;  // For a variable: where to find terms to instantiate it with.
  bool has_local_axioms = false;   // See Script::is_local.
  bool is_lambda = false;          // Then its one axiom is its definition.
  mutable TermList axioms;         // Sent with each query that mentions the symbol.
};

enum class Op : std::uint8_t {
  truth,
  falsity,
  integer,
  apply,  // Of a symbol; with no arguments, a constant.
  bound,  // A quantified variable.
  negation,
  conjunction,
  disjunction,
  implication,
  equal,
  ite,
  add,
  subtract,
  multiply,
  divide,
  modulo,
  real_divide,
  less,
  at_most,
  to_int,
  to_real,
  select,
  store,
  constant_array,
  forall,
  exists,  // The arguments are `value` variables, the body, then patterns and hints.
  pattern,
  hint,  // Terms for the pool that the symbol names, once the quantifier is Skolemised.
};

struct Node {
  Op op = Op::truth;
  bool has_quantifier = false;
  std::uint32_t id = 0;  // Counts up from zero in order of creation.
  const Sort* sort = nullptr;
  const Symbol* symbol = nullptr;
  std::int64_t value = 0;
  TermList arguments;
  TermList free;  // The bound variables that no quantifier in it binds, by id.

  bool is_true() const { return op == Op::truth; }
  bool is_false() const { return op == Op::falsity; }
  bool is_closed() const { return free.empty(); }
  bool is_quantifier() const { return op == Op::forall || op == Op::exists; }
  bool is(Symbol::Kind kind) const { return op == Op::apply && symbol->kind == kind; }
  bool is_constant() const { return is(Symbol::Kind::uninterpreted) && arguments.empty(); }
  TermList variables() const { return {arguments.begin(), arguments.begin() + value}; }
  Term body() const { return arguments[value]; }
};

using Substitution = std::unordered_map<Term, Term>;

// Owns terms, sorts and symbols. Finished terms may be read from any thread, but only one thread at
// a time may build.
class Terms {
 public:
  Terms();
  ~Terms();

  const Sort* boolean_sort() const { return &sorts_[0]; }
  const Sort* integer_sort() const { return &sorts_[1]; }
  const Sort* real_sort() const { return &sorts_[2]; }
  const Sort* array_sort(std::vector<const Sort*> indices_then_value);
  const Sort* sequence_sort(const Sort* element);
  // A new sort: abstract until it is given constructors.
  Sort* new_sort(const std::string& name);
  void add_constructor(Sort& datatype, const std::string& name,
                       const std::vector<std::pair<std::string, const Sort*>>& fields);
  const Symbol* new_symbol(Symbol symbol) { return &symbols_.emplace_back(std::move(symbol)); }
  // One of the solver's own functions, or a literal that has no other form.
  const Symbol* builtin(const std::string& text, const Sort* range);

  Term boolean(bool truth) const { return &nodes_[truth ? 0 : 1]; }
  Term integer(std::int64_t value);
  Term fresh(std::string name, const Sort* sort, std::vector<std::string> pools = {});
  // The same arguments give the same variable.
  Term bound(const std::string& name, int depth, const Sort* sort,
             const std::vector<std::string>& pools = {});
  Term apply(const Symbol* symbol, TermList arguments);

  Term negation(Term a);
  Term all(const TermList& terms) { return connect(Op::conjunction, terms); }
  Term any(const TermList& terms) { return connect(Op::disjunction, terms); }
  Term implies(Term a, Term b);
  Term equal(Term a, Term b);
  Term ite(Term condition, Term yes, Term no);
  // From `add` to `at_most`.
  Term arithmetic(Op op, Term a, Term b);
  Term convert(Op op, Term number);
  Term select(TermList array_then_indices);
  Term store(TermList array_indices_value);
  Term constant_array(const Sort* sort, Term value);
  Term quantifier(Op op, TermList variables, Term body, const TermList& patterns_and_hints = {});
  Term pattern(TermList terms);
  Term hint(const std::string& pool, TermList terms);
  // An array given by a formula: a function of the parts that do not depend on the indices, with an
  // axiom. Lambdas of one shape share the function.
  Term lambda(const TermList& indices, Term body);

  // The same operation on other arguments.
  Term rebuild(Term term, TermList arguments);

  // Whether any quantified variable is to be instantiated from a pool.
  bool has_pools() const { return has_pools_; }

  // Axioms that no symbol or sort is special to.
  TermList general_axioms;
  // Called every few thousand requests for a term, so that it can throw when a limit is reached.
  std::function<void()> watchdog;

 private:
  Term intern(Node node);
  Term make(Op op, const Sort* sort, TermList arguments);
  Term connect(Op op, const TermList& terms);
  const Sort* compound_sort(Sort::Kind kind, const char* head, std::vector<const Sort*> arguments);
  std::string unique_text(const std::string& name);

  struct Tables;
  std::unique_ptr<Tables> tables_;
  bool has_pools_ = false;
  std::uint64_t requests_ = 0;
  std::deque<Node> nodes_;
  std::deque<Sort> sorts_;
  std::deque<Symbol> symbols_;
};

// The name, with whatever could end or escape a quoted SMT-LIB symbol replaced.
std::string harmless(std::string name);

}  // namespace seriatim::smt
