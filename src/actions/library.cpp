// The meanings of the library's functions that have no body.
#include <array>

#include "actions/compiler.hpp"
#include "actions/data.hpp"

namespace seriatim::actions {
namespace {

using civl::Operator;

struct Arguments {
  const Value& operator[](std::size_t i) const { return values[i]; }
  const Value& whole(std::size_t i) const { return specified(values[i], where); }
  bool truth(std::size_t i) const { return truth_of(values[i], where); }
  std::int64_t integer(std::size_t i) const { return integer_of(values[i], where); }

  Frame& frame;
  civl::Span where;
  std::array<Value, 3> values = {};
};

using Meaning = Value (*)(const Arguments&);

template <Operator op>
Value arithmetic(const Arguments& a) {
  return a.frame.noting(calculate(op, a[0], a[1], a.where));
}

Value concatenation(const Arguments& a) {
  a.frame.spend(std::min(vectors::length_of(a[0]), vectors::length_of(a[1])), a.where);
  return vectors::joined(a.whole(0), a.whole(1));
}

Value extract(const Arguments& a) {
  const std::int64_t from = a.integer(1);
  if (from < 0 || a.integer(2) <= 0) return vectors::empty();
  return vectors::slice(a.whole(0), from,
                        from + std::min(a.integer(2), vectors::length_of(a[0]) - from));
}

const std::map<std::string_view, Meaning> plain = {
    {"Default", [](const Arguments&) { return Value(); }},
    {"MapConst", [](const Arguments& a) { return maps::constant(a[0]); }},
    {"Vec_Empty", [](const Arguments&) { return vectors::empty(); }},
    {"Vec_Append", [](const Arguments& a) { return vectors::appended(a.whole(0), a[1]); }},
    {"Vec_Remove",
     [](const Arguments& a) {
       return vectors::slice(a.whole(0), 0, vectors::length_of(a[0]) - 1);
     }},
    {"Vec_Update",
     [](const Arguments& a) { return vectors::with(a.whole(0), a.integer(1), a[2]); }},
    {"Vec_Concat", concatenation},
    {"Vec_Slice",
     [](const Arguments& a) { return vectors::slice(a.whole(0), a.integer(1), a.integer(2)); }},
    {"Seq_Empty", [](const Arguments&) { return vectors::empty(); }},
    {"Seq_Unit", [](const Arguments& a) { return vectors::appended(vectors::empty(), a[0]); }},
    {"Seq_Concat", concatenation},
    {"Seq_Len", [](const Arguments& a) { return Value(vectors::length_of(a.whole(0))); }},
    {"Seq_Nth", [](const Arguments& a) { return vectors::nth(a.whole(0), a.integer(1)); }},
    {"Seq_Extract", extract},
};

// These take maps, and apply to their values key by key.
const std::map<std::string_view, Meaning> pointwise = {
    {"MapIte", [](const Arguments& a) { return a[a.truth(0) ? 1 : 2]; }},
    {"MapEq",
     [](const Arguments& a) {
       return Value(equal(a.frame, a.frame.noting(a[0]), a.frame.noting(a[1]), a.where));
     }},
    {"MapNot", [](const Arguments& a) { return Value(!a.truth(0)); }},
    {"MapAnd", [](const Arguments& a) { return Value(a.truth(0) && a.truth(1)); }},
    {"MapOr", [](const Arguments& a) { return Value(a.truth(0) || a.truth(1)); }},
    {"MapImp", [](const Arguments& a) { return Value(!a.truth(0) || a.truth(1)); }},
    {"MapIff", [](const Arguments& a) { return Value(a.truth(0) == a.truth(1)); }},
    {"MapAdd", arithmetic<Operator::add>},
    {"MapSub", arithmetic<Operator::subtract>},
    {"MapMul", arithmetic<Operator::multiply>},
    {"MapDiv", arithmetic<Operator::divide>},
    {"MapMod", arithmetic<Operator::modulo>},
    {"MapLt", arithmetic<Operator::less>},
    {"MapLe", arithmetic<Operator::at_most>},
    {"MapGt", arithmetic<Operator::greater>},
    {"MapGe", arithmetic<Operator::at_least>},
};

Arguments evaluated(const std::vector<Code>& arguments, Frame& frame, civl::Span where) {
  Arguments result{frame, where};
  for (std::size_t i = 0; i < arguments.size(); ++i) result.values[i] = arguments[i](frame);
  return result;
}

Value combined(Meaning meaning, const Arguments& operands, std::size_t count) {
  Arguments point{operands.frame, operands.where};
  std::vector<Value> keys;
  for (std::size_t i = 0; i < count; ++i) {
    point.values[i] = maps::fallback_of(operands.whole(i));
    maps::add_keys(operands[i], keys);
  }
  operands.frame.spend(keys.size(), operands.where);
  Value result = maps::constant(meaning(point));
  for (const Value& key : keys) {
    for (std::size_t i = 0; i < count; ++i) point.values[i] = maps::get(operands[i], key);
    result = maps::with(result, key, meaning(point));
  }
  return result;
}

}  // namespace

Code Compiler::built_in(Term term, const std::vector<Code>& arguments) {
  const std::string& name = term->function->name.text;
  // The library only pads its partial maps with it.
  if (name == "Default" && program_.sources[term->span.source].is_library)
    return [](Frame&) { return Value(); };
  if (const auto found = plain.find(name); found != plain.end()) {
    return [where = term->span, meaning = found->second, arguments](Frame& frame) {
      return frame.noting(meaning(evaluated(arguments, frame, where)));
    };
  }
  const auto found = pointwise.find(name);
  if (found == pointwise.end()) return nullptr;
  return [where = term->span, meaning = found->second, arguments,
          all = keys_of(type_of(term))](Frame& frame) {
    return maps::normalised(combined(meaning, evaluated(arguments, frame, where), arguments.size()),
                            all);
  };
}

}  // namespace seriatim::actions
