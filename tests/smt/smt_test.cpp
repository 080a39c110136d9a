#include <random>

#include "smt/cache.hpp"
#include "smt/model.hpp"
#include "smt/rewrite.hpp"
#include "smt/solver.hpp"
#include "support/support.hpp"

namespace seriatim::smt {
namespace {

// A term, and the same formula written out with no simplification.
struct Pair {
  Term term;
  std::string text;
};

class Formulas : public ::testing::Test {
 protected:
  Pair number(int depth) {
    const unsigned kind = random() % (depth == 0 ? 2 : 6);
    const unsigned which = random() % 3;
    if (kind == 0) return {terms.integer(which), std::to_string(which)};
    if (kind == 1) return {constants[which], "|probe " + std::to_string(which) + '|'};
    const Pair a = number(depth - 1);
    const Pair b = number(depth - 1);
    if (kind == 2)
      return {terms.arithmetic(Op::add, a.term, b.term), "(+ " + a.text + ' ' + b.text + ')'};
    if (kind == 3)
      return {terms.arithmetic(Op::subtract, a.term, b.term), "(- " + a.text + ' ' + b.text + ')'};
    const Pair test = truth(depth - 1);
    return {terms.ite(test.term, a.term, b.term),
            "(ite " + test.text + ' ' + a.text + ' ' + b.text + ')'};
  }

  Pair truth(int depth) {
    const unsigned kind = random() % (depth == 0 ? 3 : 9);
    const Pair a = kind < 3 ? number(depth / 2) : truth(depth - 1);
    const Pair b = kind < 3 ? number(depth / 2) : truth(depth - 1);
    const char* names[] = {"=", "<", "<=", "and", "or", "=>", "=", "xor"};
    const Term built[] = {terms.equal(a.term, b.term),
                          kind == 1 ? terms.arithmetic(Op::less, a.term, b.term) : nullptr,
                          kind == 2 ? terms.arithmetic(Op::at_most, a.term, b.term) : nullptr,
                          kind == 3 ? terms.all({a.term, b.term}) : nullptr,
                          kind == 4 ? terms.any({a.term, b.term}) : nullptr,
                          kind == 5 ? terms.implies(a.term, b.term) : nullptr,
                          terms.equal(a.term, b.term),
                          terms.negation(terms.equal(a.term, b.term))};
    if (kind < 8)
      return {built[kind], std::string("(") + names[kind] + ' ' + a.text + ' ' + b.text + ')'};
    const Pair test = truth(depth - 1);
    return {terms.ite(test.term, a.term, b.term),
            "(ite " + test.text + ' ' + a.text + ' ' + b.text + ')'};
  }

  // The constants are |probe 0| to |probe 2| in the text.
  Answer::Kind check(Term formula, const std::string& also) {
    Script script = write_script(terms, formula, constants);
    script.text += "(assert " + also + ')';
    return solver.check(script, {.effort = 1'000'000, .use_models = true}).kind;
  }

  std::mt19937 random{1};
  Terms terms;
  TermList constants{terms.fresh("a", terms.integer_sort()),
                     terms.fresh("b|", terms.integer_sort()),
                     terms.fresh("assert", terms.integer_sort())};
  system::Budget budget{{}};
  Solver solver{find_solver(""), budget};
};

TEST_F(Formulas, SimplifyingKeepsTheMeaning) {
  for (int i = 0; i < 300; ++i) {
    const Pair formula = truth(3);
    ASSERT_EQ(check(formula.term, "(not " + formula.text + ')'), Answer::Kind::unsatisfiable)
        << formula.text;
    ASSERT_EQ(check(terms.negation(formula.term), formula.text), Answer::Kind::unsatisfiable)
        << formula.text;
  }
}

TEST_F(Formulas, EliminatingAChoiceKeepsTheMeaning) {
  for (int i = 0; i < 200; ++i) {
    const Pair formula = truth(2);
    const Term eliminated = exists(terms, {constants[0]}, formula.term);
    ASSERT_TRUE(occurring({constants[0]}, {eliminated}).empty());
    ASSERT_NE(check(eliminated, "(forall ((|probe 0| Int)) (not " + formula.text + "))"),
              Answer::Kind::satisfiable)
        << formula.text;
    ASSERT_NE(check(terms.negation(eliminated), formula.text), Answer::Kind::satisfiable)
        << formula.text;
  }
}

TEST_F(Formulas, WhatPlainlyFollowsDoesFollow) {
  int entailed = 0;
  for (int i = 0; i < 20'000; ++i) {
    const auto comparison = [&] {
      const Term low = number(1).term;
      return terms.arithmetic(random() % 2 ? Op::less : Op::at_most, low, number(1).term);
    };
    const Term fact = comparison();
    const Term goal = comparison();
    if (fact == goal || fact->is_false() || !plainly_entails(fact, goal)) continue;
    ++entailed;
    ASSERT_EQ(check(terms.all({fact, terms.negation(goal)}), "true"), Answer::Kind::unsatisfiable);
  }
  EXPECT_GT(entailed, 10);
}

TEST(Model, ValuesAreWrittenAsUsersWriteThem) {
  EXPECT_EQ(read_values("((p (- 3)) (q (|Some%0| (/ 1.0 2.0))) (r |Tid%0!val!2|) (s (store ((as "
                        "const (Array Int Int)) 0) 1 2)))"),
            (std::vector<std::string>{"-3", "Some(1.0/2.0)", "Tid#2", "MapConst(0)[1 := 2]"}));
  EXPECT_TRUE(read_values("(error \"model is not available\")").empty());
}

TEST(Cache, AFactBelongsToOneQueryAndOneSolver) {
  const testing::Scratch scratch;
  Cache(scratch / "a/b", "5.1").learn("unsatisfiable", digest("query"));
  EXPECT_TRUE(Cache(scratch / "a/b", "5.1").knows("unsatisfiable", digest("query")));
  EXPECT_FALSE(Cache(scratch / "a/b", "5.1").knows("unsatisfiable", digest("another")));
  EXPECT_FALSE(Cache(scratch / "a/b", "5.1").knows("hard", digest("query")));
  EXPECT_FALSE(Cache(scratch / "a/b", "4.16").knows("unsatisfiable", digest("query")));
}

}  // namespace
}  // namespace seriatim::smt
