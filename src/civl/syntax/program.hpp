#pragma once

#include <algorithm>
#include <climits>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "civl/syntax/source.hpp"
#include "civl/types/type.hpp"

// The one form of a program in either notation. The parser builds it; the fields marked "resolved"
// are filled in by name resolution and type checking, and those marked "inferred" by the layer
// stage. Nodes point at each other, and the Program owns them all.
namespace seriatim::civl {

struct Expr;
struct Function;
struct Procedure;

enum class Notation { paper, boogie };

struct Name {
  std::string text;
  Span span;
};

// A type as it is written. A map's last argument is its result.
struct TypeSyntax {
  Span span;
  std::string name;  // Empty for a map.
  std::vector<TypeSyntax> arguments;
};

// {:name "label", e1, e2}
struct Attribute {
  Span span;
  std::string name;
  std::vector<std::string> labels;
  std::vector<Expr*> values;
};

struct Attributes {
  std::vector<Attribute> all;
  std::vector<int> layers;  // From {:layer}, in rising order.

  const Attribute* find(std::string_view name) const {
    const auto found = std::ranges::find(all, name, &Attribute::name);
    return found == all.end() ? nullptr : &*found;
  }
  bool has(std::string_view name) const { return find(name) != nullptr; }
};

struct LayerRange {
  static constexpr int unbounded = INT_MAX - 1;
  int lowest = 0;
  int highest = unbounded;

  bool contains(int layer) const { return lowest <= layer && layer <= highest; }
  bool contains(LayerRange other) const {
    return contains(other.lowest) && contains(other.highest);
  }
  bool overlaps(LayerRange other) const {
    return lowest <= other.highest && other.lowest <= highest;
  }
};

// How a parameter's permissions travel: lent and returned, given away, or received.
enum class Linearity { ordinary, linear, linear_in, linear_out };

struct Variable {
  enum class Kind { global, constant, input, output, local, bound, field };

  Kind kind = Kind::local;
  std::string name;
  Span span;
  std::optional<TypeSyntax> written_type;
  Attributes attributes;
  Linearity linearity = Linearity::ordinary;
  bool unique = false;          // Differs from every other unique constant of its type.
  Expr* initialiser = nullptr;  // Of a global or a constant.
  int index = 0;                // Its rank among all the program's variables.
  const Type* type = nullptr;   // Resolved.
  LayerRange layers;            // Inferred.

  bool is_global() const { return kind == Kind::global; }
};

// Orders variables as they were declared, so that no output depends on addresses.
struct ByDeclaration {
  bool operator()(const Variable* a, const Variable* b) const { return a->index < b->index; }
};
using VariableSet = std::set<const Variable*, ByDeclaration>;

enum class Operator {
  iff,
  implies,
  conjunction,
  disjunction,
  equal,
  unequal,
  less,
  at_most,
  greater,
  at_least,
  add,
  subtract,
  multiply,
  divide,
  modulo,
  real_divide,
};

struct Expr {
  enum class Kind {
    boolean,       // text is "true" or "false"
    integer,       // text is decimal digits, of any length
    real,          // text is digits.digits
    variable,      // text names `variable`
    apply,         // text names `function`, which may be a constructor; operands are its arguments
    negation,      // !a
    minus,         // -a
    binary,        // a op b
    conditional,   // if a then b else c
    select,        // map, indices...
    update,        // map, indices..., value
    field,         // a->text
    field_update,  // a->(text := b)
    is,            // a is text, where `function` is the constructor
    old,           // old(a)
    to_int,        // int(a)
    to_real,       // real(a)
    coercion,      // a : written_type
    forall,        // forall bound :: a
    exists,        // exists bound :: a
    lambda,        // lambda bound :: a
    let,           // var bound := operands...; the last operand is the body
  };

  Kind kind = Kind::boolean;
  Operator op = Operator::iff;
  Span span;
  std::string text;
  std::vector<Expr*> operands;
  int height = 1;

  std::vector<Variable*> bound;
  std::vector<std::vector<Expr*>> triggers;
  Attributes attributes;
  std::vector<Name> type_parameters;  // Only on the quantifier of an axiom.
  std::optional<TypeSyntax> written_type;

  // Resolved.
  const Type* type = nullptr;
  const Variable* variable = nullptr;
  const Function* function = nullptr;
  std::vector<const Type*> type_arguments;  // For the function's type parameters.
};

struct Call {
  Span span;
  Name name;
  Attributes attributes;
  std::vector<Expr*> arguments;
  std::vector<Expr*> results;  // Variables.

  // Resolved.
  const Procedure* callee = nullptr;
  std::vector<const Type*> type_arguments;
};

// One line of a specification: a condition, or a call to a yield invariant.
struct Clause {
  Span span;
  Attributes attributes;
  Expr* condition = nullptr;
  std::optional<Call> call;
  bool free = false;  // Assumed, never checked.

  // Inferred for the paper's notation: the highest layer that has all the globals it mentions.
  int visible_up_to = LayerRange::unbounded;
  bool mentions_global = false;
};

// Values that fall in lexicographic order on each iteration or recursive call.
struct Measure {
  Span span;
  Attributes attributes;
  std::vector<Expr*> values;
};

struct Statement;
using Statements = std::vector<Statement*>;

struct Statement {
  enum class Kind {
    declare,     // var declared; what follows it assigns the initial value, if there is one
    assign,      // targets := values, all at once; a target is a variable with [i] and ->f after it
    unpack,      // C(x, y) := values[0], where targets[0] is the application of C
    havoc,       // havoc targets
    assertion,   // assert clauses
    assumption,  // assume clauses
    yield,       // yield clauses
    call,        // calls, which are parallel if there are several
    branch,      // if (guard) body else otherwise; with no guard, either
    loop,        // while (guard) clauses measures body
    block,       // { body }
    measure,     // measures, at the head of a loop made of gotos
    exit_loop,   // break, to after the statement that labels[0] names if there is one
    exit,        // return
    jump,        // goto labels
    label,       // labels[0]:
  };

  Kind kind = Kind::block;
  Span span;  // Of a compound statement, its first line.
  std::vector<Variable*> declared;
  std::vector<Expr*> targets;
  std::vector<Expr*> values;
  std::vector<Clause> clauses;
  std::vector<Measure> measures;
  std::vector<Call> calls;
  bool is_async = false;
  Expr* guard = nullptr;
  Statements body;
  Statements otherwise;
  std::vector<Name> labels;
};

// A type constructor: abstract, a synonym, or a datatype.
struct TypeDeclaration {
  Name name;
  Attributes attributes;
  std::vector<Name> parameters;
  std::optional<TypeSyntax> synonym;
  std::vector<Function*> constructors;
  bool from_library = false;
};

struct Function {
  Name name;
  Attributes attributes;
  std::vector<Name> type_parameters;
  std::vector<Variable*> parameters;  // A constructor's fields.
  std::optional<TypeSyntax> written_result;
  Expr* body = nullptr;
  const TypeDeclaration* constructs = nullptr;
  bool from_library = false;

  // Resolved.
  const Type* result = nullptr;
  const Function* recursion = nullptr;  // If it is recursive, one for all that call each other.
};

struct Axiom {
  Clause clause;
  bool from_library = false;
};

enum class Mover { none, right, left, both };

constexpr bool moves_right(Mover mover) { return mover == Mover::right || mover == Mover::both; }
constexpr bool moves_left(Mover mover) { return mover == Mover::left || mover == Mover::both; }

struct Procedure {
  enum class Kind {
    sequential,  // Boogie's `procedure`, pure or not
    action,      // one atomic step
    invariant,   // a yield invariant or a global one, whose conditions are its `requirements`
    concurrent,  // `yield procedure`, and every procedure of the paper's notation
  };

  Kind kind = Kind::concurrent;
  Name name;
  Attributes attributes;
  std::vector<Name> type_parameters;
  std::vector<Variable*> inputs;
  std::vector<Variable*> outputs;
  std::optional<Mover> mover;  // Of an action, or of a mover procedure.
  bool is_pure = false;
  bool is_global_invariant = false;
  bool from_library = false;

  std::vector<Clause> requirements;
  std::vector<Clause> guarantees;
  std::vector<Clause> preserved;  // The layer stage copies these into the two above.
  std::vector<Clause> gate;       // `asserts`
  std::vector<Measure> measures;
  std::optional<std::vector<Expr*>> modifies;

  // The action that it refines. One written in place shares this procedure's parameters.
  std::optional<Name> refines;
  Procedure* action = nullptr;
  const Procedure* written_in = nullptr;

  bool has_body = false;
  Statements body;
  Span closing_brace;
  std::vector<Name> body_parameter_names;  // If a separate implementation renames them.

  // Inferred.
  int layer = 0;      // Of a concurrent procedure or an invariant.
  LayerRange layers;  // Of an action.
};

struct Program {
  Notation notation = Notation::paper;
  Sources sources;
  Types types;

  std::vector<TypeDeclaration*> type_declarations;
  std::vector<Variable*> globals;
  std::vector<Variable*> constants;
  std::vector<Function*> functions;  // Constructors too.
  std::vector<Axiom> axioms;
  std::vector<Clause> invariants;           // The paper's notation: true between any two fragments.
  std::vector<Procedure*> procedures;       // Actions and invariants too.
  std::vector<Procedure*> implementations;  // Written apart; resolution moves them in.

  Expr* new_expr(Expr expr) { return &exprs.emplace_back(std::move(expr)); }
  Statement* new_statement(Statement statement) {
    return &statements.emplace_back(std::move(statement));
  }
  Variable* new_variable(Variable variable) {
    variable.index = static_cast<int>(variables.size());
    return &variables.emplace_back(std::move(variable));
  }

  // The nodes' storage.
  std::deque<Expr> exprs;
  std::deque<Statement> statements;
  std::deque<Variable> variables;
  std::deque<TypeDeclaration> type_storage;
  std::deque<Function> function_storage;
  std::deque<Procedure> procedure_storage;
};

}  // namespace seriatim::civl
