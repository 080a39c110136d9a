#include "seriatim/actions.hpp"

#include <deque>
#include <map>

#include "actions/data.hpp"
#include "check/reference.hpp"
#include "seriatim/history_file.hpp"
#include "support/support.hpp"

namespace seriatim {
namespace {

using testing::contains;

AnyModel model_of(const std::string& text, const Value& start = {}) {
  return action_model(testing::Scratch().write("model.civl", text), start);
}

// Operations one after another, each as [f, input, output]; with no output it never returns.
std::string outcome(const std::string& text, const std::string& operations,
                    const Value& start = {}) {
  History<> history;
  const Value steps = Value::parse(operations);
  for (const Value& step : steps.items()) {
    const auto now = static_cast<Time>(2 * history.size());
    history.push_back({.input = {step.items()[0], step.items()[1]},
                       .output = step.items().back(),
                       .call = now,
                       .ret = step.items().size() > 2 ? now + 1 : never});
  }
  try {
    return to_string(check(model_of(text, start), history));
  } catch (const std::exception& error) {
    return std::string("error: ") + error.what();
  }
}

// Each outcome starts with the text beside its operations.
void expect_outcomes(const std::string& text, const std::map<std::string, std::string>& cases) {
  for (const auto& [operations, expected] : cases) {
    const std::string found = outcome(text, operations);
    EXPECT_TRUE(found.starts_with(expected)) << operations << '\n' << found;
  }
}

const std::string prelude = R"(
  datatype List { Nil(), Cons(head:int, tail:List) }
  datatype Colour { Red(), Green() }
  const three:int := 3;
  function range(n:int):List { if n == 0 then Nil() else Cons(n, range(n - 1)) }
  function sum(l:List):int { if l is Nil then 0 else l->head + sum(l->tail) }
  function spin(n:int):int { if n == 0 then 0 else spin(n - 1) + spin(n - 1) }
  function opaque(n:int):int;
  var s:[int]bool := MapConst(false)[2 := true][5 := true];
  var m:[int]int := (lambda k:int :: 0)[1 := 10][2 := 20];
  var v:Vec int := Vec_Append(Vec_Append(Vec_Append(Vec_Empty(), 7), 8), 9);
  var unset:[int]int;
  procedure f() returns (r:bool) atomic [r := )";

std::string evaluate(const std::string& expression, bool expected) {
  return outcome(prelude + expression + ";];",
                 expected ? R"([["f",null,true]])" : R"([["f",null,false]])");
}

TEST(Expressions, MeanWhatTheyDoInAProof) {
  for (const char* truth : {
           "-7 div 2 == -4 && -7 mod 2 == 1 && 7 div -2 == -3 && -7 div -2 == 4 && -7 mod -2 == 1",
           "sum(range(three)) == 6 && range(2) == Cons(2, Cons(1, Nil()))",
           "range(2)->(head := 9)->head == 9 && (var a, b := 1, 2; a < b)",
           "m[1 := 0][2 := 0] == MapConst(0) && m[3] == 0 && unset[4 := 1][4] == 1",
           "MapConst(0)[Red() := 1][Green() := 1] == MapConst(1)",
           "(var g := (lambda i, j:int :: 0)[1, 2 := 3]; g[1, 2] == 3 && g[2, 1] == 0)",
           "Set_IsSubset(Set_Singleton(2), s) && !Set_IsDisjoint(s, Range(4, 2))",
           "Set_Union(Range(2, 1), Set_Singleton(5)) == s && MapGt(m, MapConst(10)) == Range(2, 1)",
           "Map_Remove(Map_Singleton(1, 2), 1) == Map_Empty() && Map_At(Map_Singleton(1, 2), 1) == "
           "2",
           "Vec_Concat(Vec_Slice(v, 0, 1), Vec_Slice(v, 1, 3)) == v && Vec_Len(Vec_Remove(v)) == 2",
           "Vec_Nth(Vec_Swap(v, 0, 2), 0) == 9 && Vec_Update(v, 3, 0) == v && Vec_Len(Vec_Slice(v, "
           "1, 4)) == 0",
           "Seq_Extract(Seq_Concat(Seq_Unit(1), Seq_Unit(2)), 1, 5) == Seq_Unit(2)",
           "(forall i:int :: Vec_Contains(v, i) ==> Vec_Nth(v, i) == 7 + i)",
           "(forall i, j:int :: 0 <= i && i < j && j < 3 ==> Vec_Nth(v, i) < Vec_Nth(v, j))",
           "(exists i, j:int :: 0 <= i && i < j && j < 3 && Vec_Nth(v, i) + Vec_Nth(v, j) == 17)",
           "(forall k:int :: s[k] ==> k == 2 || k == 5) && !(forall k:int :: s[k] ==> k < 5)",
           "(forall k:int :: m[k] >= 0) && (exists k:int :: m[k] == 20 && s[k])",
           "(exists k:int :: (k == 1 || (3 < k + 1 && k <= 4)) && k * k == 9)",
           "(exists c:Colour :: c != Red()) && (forall b:bool :: b || !b)",
           "(lambda k:int :: m[k] + 1)[2] == 21 && (lambda k:int :: m[k] + 1)[7] == 1",
           "(lambda k:int :: if 0 < k && k < 3 then 10 * k else 0) == m",
       }) {
    EXPECT_EQ(evaluate(truth, true), "holds\n") << truth;
    EXPECT_TRUE(evaluate(truth, false).starts_with("violated")) << truth;
  }
}

TEST(Expressions, ThoseThatCannotBeRunAreErrorsAtTheirLine) {
  for (const auto& [expression, complaint] : std::map<std::string, std::string>{
           {"(forall k:int :: k * k >= 0)", "13: this cannot be run, because `k` has no end"},
           {"(exists k:int :: !s[k])", "13: this cannot be run"},
           {"AtLeast(1)[2]", "13: this cannot be run"},
           {"opaque(1) == 1", "13: `opaque` has no body"},
           {"1.5 < 2.0", "13: real numbers"},
           {"9223372036854775807 + 1 > 0", "13: this result needs more than 64 bits"},
           {"unset[1] > 0", "13: this value is unspecified"},
           {"1 div 0 > 0", "13: this value is unspecified"},
           {"sum(range(100000)) > 0", "5: this recursion goes too deep"},
           {"spin(40) == 0", "7: this takes over a million steps"},
           {"(forall k:int :: 0 <= k && k < 1000000000000 ==> k * k >= 0)", "13: this takes over"},
       }) {
    EXPECT_TRUE(contains(evaluate(expression, true), "model.civl:" + complaint));
  }
}

TEST(Actions, ChooseOnlyWhatTheirAssumptionsAndResultsAllow) {
  const std::string text = R"(
    var n:int := 0;
    var used:[int]bool := MapConst(false);
    procedure grow() atomic [var by:int; assume 1 <= by; assume by <= 2; n := n + by;];
    procedure scramble() atomic [havoc n; assume n == 5 || n == 9;];
    procedure maybe() atomic [if (*) n := 100;];
    procedure halve() atomic [assert n mod 2 == 0; n := n div 2;];
    procedure read() returns (r:int) atomic [r := n;];
    procedure fresh() returns (id:int) atomic [assume !used[id]; used[id] := true;];
    procedure above() returns (r:Option int)
    atomic [if (n < 50) { var x:int; assume x > n; r := Some(x); } else r := None();];
    procedure early(b:bool) returns (r:int, any:int) atomic [r := 1; if (b) return; r := 2;];
    procedure lost() atomic [havoc n;];)";
  expect_outcomes(text,
                  {
                      {R"([["grow",0,0],["grow",0,0],["read",0,3]])", "holds"},
                      {R"([["grow",0,0],["grow",0,0],["read",0,5]])", "violated"},
                      {R"([["scramble",0,0],["read",0,9]])", "holds"},
                      {R"([["scramble",0,0],["read",0,7]])", "violated"},
                      {R"([["maybe",0,0],["read",0,0],["maybe",0,0],["read",0,100]])", "holds"},
                      {R"([["scramble",0,0],["halve",0,0]])", "violated"},
                      {R"([["fresh",0,41],["fresh",0,-3]])", "holds"},
                      {R"([["fresh",0,41],["fresh",0,41]])", "violated"},
                      {R"([["above",0,12]])", "holds"},
                      {R"([["above",0,0]])", "violated"},
                      {R"([["above",0,null]])", "violated"},
                      {R"([["early",true,[1,7]],["early",false,[2,8]]])", "holds"},
                      {R"([["early",true,[2,7]]])", "violated"},
                      {R"([["lost",0,0]])", "error"},
                  });
}

TEST(Actions, IncludeTheContractOfAProcedureWithNoBody) {
  const std::string text = R"(
    var n:int := 0;
    procedure next() returns (id:int) ensures id > old(n); atomic [n := id;];
    procedure bump() atomic [havoc n;] ensures n == old(n) + 1;
    procedure take(k:int) requires k <= n; atomic [n := n - k;];
    procedure pick(b:bool) returns (r:int) ensures r > 0; atomic [if (b) return; r := 2;];
    procedure drop() preserves n >= 0; atomic [n := n - 1;];
    procedure read() returns (r:int) ensures r < 0; atomic [r := n;] { r := n; })";
  expect_outcomes(text, {
                            {R"([["next",0,3],["next",0,4]])", "holds"},
                            {R"([["next",0,3],["next",0,3]])", "violated"},
                            {R"([["bump",0,0],["bump",0,0],["take",2,0],["read",0,0]])", "holds"},
                            {R"([["bump",0,0],["read",0,2]])", "violated"},
                            {R"([["take",1,0]])", "violated"},
                            {R"([["pick",true,7],["pick",false,2]])", "holds"},
                            {R"([["pick",true,0]])", "violated"},
                            {R"([["drop",0,0]])", "violated"},
                        });
}

const std::string unset_cells = R"(
  var m:[int]int;
  var flags:[int]bool;
  var partial:Map int int := Map_Empty();
  var n:int := 0;
  procedure put(k:int, v:int) atomic [m[k] := v;];
  procedure get(k:int) returns (v:int) atomic [v := m[k];];
  procedure wrapped(k:int) returns (v:Option int) atomic [v := Some(m[k]);];
  procedure cas(k:int, v:int) returns (ok:bool) atomic [ok := m[k] == v; if (ok) m[k] := 0;];
  procedure copy(k:int) atomic [var v:int; assume v == m[k]; n := v;];
  procedure find(v:int) returns (has:bool) atomic [has := (exists k:int :: m[k] == v);];
  procedure blank() returns (is_blank:bool) atomic [is_blank := m == MapConst(0);];
  procedure members() returns (s:[int]bool) atomic [s := flags;];
  procedure first() returns (v:int) atomic [v := Vec_Nth(Vec_Empty(), 0);];
  procedure ratio(by:int) returns (v:int) atomic [v := 1 div by;];
  procedure holds(v:int) returns (has:bool)
  atomic [has := (exists k:int :: Map_At(partial, k) == v && Map_Contains(partial, k));];)";

TEST(Actions, AreNotViolatedByWhatAnUnspecifiedValueMightExplain) {
  expect_outcomes(unset_cells, {
                                   {R"([["get",1,0]])", "unknown"},
                                   {R"([["wrapped",1,7]])", "unknown"},
                                   {R"([["cas",[1,5],true],["get",1,0]])", "unknown"},
                                   {R"([["copy",1,0]])", "unknown"},
                                   {R"([["find",5,true]])", "unknown"},
                                   {R"([["blank",0,true]])", "unknown"},
                                   {R"([["members",0,[1]]])", "unknown"},
                                   {R"([["first",0,3]])", "unknown"},
                                   {R"([["ratio",0,3]])", "unknown"},
                                   {R"([["cas",[1,5],false]])", "holds"},
                                   {R"([["put",[1,5],0],["get",1,5]])", "holds"},
                                   {R"([["put",[1,5],0],["get",1,7]])", "violated"},
                                   {R"([["get",1,0],["put",[1,5],0],["get",1,7]])", "violated"},
                                   {R"([["get",1,0],["put",[2,5],0],["get",2,7]])", "violated"},
                                   {R"([["holds",5,true]])", "violated"},
                               });
  EXPECT_TRUE(contains(outcome(unset_cells, R"([["get",1,0]])"), "entry that was never set"));
}

TEST(Actions, MayReadAnUnsetEntryInAnOrderThatIsNotTheLegalOne) {
  Entries<> entries;
  entries.call(0, {"get", 1}).call(1, {"put", Value::array({1, 5})}).ret(1).ret(0, 5);
  EXPECT_TRUE(check(model_of(unset_cells), entries.history()));
}

TEST(Actions, ReadEachTypeFromJson) {
  const std::string text = R"(
    type Name;
    datatype Point { Point(x:int, y:int) }
    datatype Shape { Dot(), Line(length:int) }
    var p:Point;
    procedure set_point(to:Point) atomic [p := to;];
    procedure shift() atomic [var a, b:int; Point(a, b) := p; p->x := a + b;];
    procedure shape() returns (s:Shape) atomic [s := if p->x == 0 then Dot() else Line(p->x);];
    procedure pair(n:Name) returns (m:Map Name int, s:[int]bool, v:Vec Name)
    atomic [m, s, v := Map_Singleton(n, 1), Range(1, 2), Vec_Append(Vec_Empty(), n);];)";
  const Value start = Value::parse(R"({"p":[0,4]})");
  EXPECT_EQ(outcome(text, R"([["shape",0,"Dot"],["shift",0,0],["shape",0,{"Line":[4]}],
                              ["set-point",{"y":1,"x":2},0],["shape",0,{"Line":{"length":2}}],
                              ["pair","a",[{"a":1},[2,1],["a"]]],["pair",[],[[[[],1]],[1,2],[[]]]]])",
                    start),
            "holds\n");
  EXPECT_TRUE(contains(outcome(text, R"([["shape",0,{"Line":[1]}]])", start), "p = Point(0, 4)"));
  EXPECT_TRUE(contains(outcome(text, R"([["shape",0,"Blob"]])", start),
                       "shape returns `s: Shape`, not \"Blob\""));
  EXPECT_TRUE(contains(outcome(text, R"([["jump",0,0]])", start), "has no operation \"jump\""));
  EXPECT_TRUE(contains(outcome(text, "[]"), "model.civl:5: `p` needs a starting value"));
  EXPECT_TRUE(contains(outcome(text, "[]", Value::parse(R"({"q":1})")), "no global \"q\""));
  EXPECT_TRUE(contains(outcome("var x:int := true;", "[]"), "model.civl:1: expected `int`"));
  EXPECT_TRUE(contains(outcome("", "[]"), "no procedure has an action"));
}

const std::string vector_queue = R"(
  var items:Vec int := Vec_Empty();
  procedure enqueue(v:int) atomic [items := Vec_Append(items, v);];
  procedure dequeue() returns (r:Option int) atomic [
    if (Vec_Len(items) == 0) r := None();
    else r, items := Some(Vec_Nth(items, 0)), Vec_Slice(items, 1, Vec_Len(items));];)";
const std::string map_queue = R"(
  var slots:[int]int; var head, tail:int := 0, 0;
  procedure enqueue(v:int) atomic [slots[tail] := v; tail := tail + 1;];
  procedure dequeue() returns (r:Option int) atomic [
    r := None(); if (head < tail) { r := Some(slots[head]); head := head + 1; }];)";
const std::string list_stack = R"(
  datatype List { Nil(), Cons(top:int, rest:List) }
  var list:List := Nil();
  procedure push(v:int) atomic [list := Cons(v, list);];
  procedure pop() returns (r:Option int) atomic [
    if (list == Nil()) r := None(); else r, list := Some(list->top), list->rest;];)";

std::string bag(const std::string& more) {
  return R"(
  var count:[int]int := MapConst(0);
  procedure enqueue(v:int) atomic [count[v] := count[v] + 1;];
  procedure dequeue() returns (r:Option int) atomic [
    if (count == MapConst(0)) { r := None(); return; }
    var v:int; assume count[v] > 0; )" +
         more + "count[v] := count[v] - 1; r := Some(v);];";
}

History<> generated(const std::string& model, reference::Shape shape, std::mt19937& random) {
  shape.start = {};
  return reference::generate(model, shape, random);
}

TEST(Specifications, AgreeWithBruteForce) {
  const std::pair<std::string, std::string> specifications[] = {
      {"queue", vector_queue},
      {"queue", map_queue},
      {"stack", list_stack},
      {"unordered-queue", bag("")},
      {"priority-queue", bag("assume (forall k:int :: count[k] > 0 ==> v <= k);")},
      {"counter",
       "var n:int := 0; procedure add(by:int) atomic [n := n + by;];"
       "procedure read() returns (r:int) atomic [r := n;];"},
      {"mutex",
       "var held:bool := false; procedure acquire() atomic [assume !held; held := true;];"
       "procedure release() atomic [assert held; held := false;];"}};
  for (const auto& [name, text] : specifications) {
    const AnyModel model = model_of(text);
    for (unsigned seed = 0; seed < 400; ++seed) {
      std::mt19937 random(seed);
      const History<> history = generated(name, reference::random_shape(name, 10, random), random);
      ASSERT_EQ(name_of(check(model, history).verdict),
                reference::is_linearizable(name, {}, history) ? "holds" : "violated")
          << text << '\n'
          << to_json_lines(history);
    }
  }
}

TEST(Specifications, OfQueuesAndStacksDecideLongHistories) {
  const CheckOptions options{.limits = {.memory = std::size_t{2} << 30}};
  for (const auto& [name, text] :
       {std::pair("queue", vector_queue), {"queue", map_queue}, {"stack", list_stack}}) {
    std::mt19937 random(1);
    const History<> history = generated(name, {.operations = 5000, .clients = 20}, random);
    EXPECT_EQ(to_string(check(model_of(text), history, options)), "holds\n");
    if (text == map_queue) continue;
    const History<> spoilt =
        generated(name, {.operations = 5000, .clients = 20, .faults = 9}, random);
    EXPECT_EQ(name_of(check(model_of(text), spoilt, options).verdict), "violated");
  }
}

TEST(Specifications, ThatOnlyLookLikeAStackKeepTheirOwnMeaning) {
  const auto stack_unless = [](const std::string& condition) {
    std::string text = list_stack;
    return text.insert(text.find("list := Cons"), "if (" + condition + ") return;");
  };
  const std::string as_a_stack = R"([["push",1,0],["push",2,0],["push",13,0],["pop",0,13]])";
  const std::string dropping = R"([["push",1,0],["push",2,0],["push",13,0],["pop",0,2]])";
  for (const char* condition :
       {"v == 13", "v > 12", "Set_Singleton(13)[v]", "list is Cons && list->rest is Cons"}) {
    EXPECT_TRUE(outcome(stack_unless(condition), as_a_stack).starts_with("violated")) << condition;
    EXPECT_EQ(outcome(stack_unless(condition), dropping), "holds\n") << condition;
  }
}

TEST(Specifications, WhoseActionsEachTouchOneKeyAreCheckedKeyByKey) {
  const AnyModel model = model_of(R"(
    var m:[int]int := MapConst(0);
    procedure put(v:int, k:int) atomic [m := m[k := v];];
    procedure get(k:int) returns (v:int) atomic [v := m[k];];
    procedure copy(to:int, from:int) atomic [m[to] := m[from];];)");
  Entries<> entries;
  entries.call(0, {"put", Value::array({7, 1})})
      .ret(0)
      .call(0, {"get", 1})
      .ret(0, 7)
      .call(0, {"get", 2})
      .ret(0, 0);
  EXPECT_TRUE(check(model, entries.history()));
  EXPECT_EQ(check(model, entries.history()).partitions.size(), 2U);
  entries.call(0, {"copy", Value::array({2, 1})}).ret(0).call(0, {"get", 2}).ret(0, 7);
  EXPECT_TRUE(check(model, entries.history()));
  EXPECT_EQ(check(model, entries.history()).partitions.size(), 1U);
}

TEST(Data, MapsAndVectorsHaveOneFormForTheirContents) {
  using namespace actions;
  std::mt19937 random(1);
  Value map = maps::constant(0), vector = vectors::empty();
  std::map<int, int> plain_map;
  std::deque<int> plain_vector;
  const auto built = [](auto begin, auto end) {
    Value result = vectors::empty();
    for (; begin != end; ++begin) result = vectors::appended(result, *begin);
    return result;
  };
  for (int step = 0; step < 1000; ++step) {
    const int key = static_cast<int>(random() % 40), value = static_cast<int>(random() % 3);
    map = maps::with(map, key, plain_map[key] = value);
    Value in_order = maps::constant(0);
    for (const auto& [at, stored] : plain_map) {
      in_order = maps::with(in_order, at, stored);
      ASSERT_EQ(maps::get(map, at), stored);
    }
    ASSERT_EQ(map, in_order);

    const int pair[] = {step, -step};
    if (value == 0 && plain_vector.size() > 3) {
      plain_vector = {plain_vector.begin() + key % 3, plain_vector.end() - 1};
      vector = vectors::slice(vector, key % 3, vectors::length_of(vector) - 1);
    } else {
      plain_vector.insert(value == 1 ? plain_vector.begin() : plain_vector.end(), pair, pair + 2);
      vector = value == 1 ? vectors::joined(built(pair, pair + 2), vector)
                          : vectors::joined(vector, built(pair, pair + 2));
    }
    ASSERT_EQ(vector, built(plain_vector.begin(), plain_vector.end()));
    ASSERT_EQ(vectors::nth(vector, std::ssize(plain_vector) / 2),
              plain_vector[plain_vector.size() / 2]);
  }
}

}  // namespace
}  // namespace seriatim
