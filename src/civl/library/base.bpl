// What every program can use. The names and their meanings are those of Boogie's library `base`.

datatype Unit { Unit() }
datatype Option<T> { None(), Some(t: T) }

// Some fixed value of each type.
function Default<T>(): T;
function {:inline} Id<T>(value: T): T { value }

// ---- Maps, combined point by point. The solver has these built in.

function {:builtin "MapConst"} MapConst<K, V>(everywhere: V): [K]V;
function {:builtin "MapIte"} MapIte<K, V>(choose: [K]bool, yes: [K]V, no: [K]V): [K]V;
function {:builtin "MapEq"} MapEq<K, V>(p: [K]V, q: [K]V): [K]bool;

function {:builtin "MapNot"} MapNot<K>(p: [K]bool): [K]bool;
function {:builtin "MapAnd"} MapAnd<K>(p, q: [K]bool): [K]bool;
function {:builtin "MapOr"} MapOr<K>(p, q: [K]bool): [K]bool;
function {:builtin "MapImp"} MapImp<K>(p, q: [K]bool): [K]bool;
function {:builtin "MapIff"} MapIff<K>(p, q: [K]bool): [K]bool;
function {:inline} MapDiff<K>(p, q: [K]bool): [K]bool { MapAnd(p, MapNot(q)) }

function {:builtin "MapAdd"} MapAdd<K>(p, q: [K]int): [K]int;
function {:builtin "MapSub"} MapSub<K>(p, q: [K]int): [K]int;
function {:builtin "MapMul"} MapMul<K>(p, q: [K]int): [K]int;
function {:builtin "MapDiv"} MapDiv<K>(p, q: [K]int): [K]int;
function {:builtin "MapMod"} MapMod<K>(p, q: [K]int): [K]int;
function {:builtin "MapLt"} MapLt<K>(p, q: [K]int): [K]bool;
function {:builtin "MapLe"} MapLe<K>(p, q: [K]int): [K]bool;
function {:builtin "MapGt"} MapGt<K>(p, q: [K]int): [K]bool;
function {:builtin "MapGe"} MapGe<K>(p, q: [K]int): [K]bool;

// ---- Sets, as maps to bool.

function {:inline} Set_Empty<E>(): [E]bool { MapConst(false) }
function {:inline} Set_Singleton<E>(e: E): [E]bool { MapConst(false)[e := true] }
function {:inline} Set_Contains<E>(s: [E]bool, e: E): bool { s[e] }
function {:inline} Set_Add<E>(s: [E]bool, e: E): [E]bool { s[e := true] }
function {:inline} Set_Remove<E>(s: [E]bool, e: E): [E]bool { s[e := false] }
function {:inline} Set_Union<E>(s, r: [E]bool): [E]bool { MapOr(s, r) }
function {:inline} Set_Intersection<E>(s, r: [E]bool): [E]bool { MapAnd(s, r) }
function {:inline} Set_Difference<E>(s, r: [E]bool): [E]bool { MapDiff(s, r) }
function {:inline} Set_IsSubset<E>(s, r: [E]bool): bool { MapImp(s, r) == MapConst(true) }
function {:inline} Set_IsDisjoint<E>(s, r: [E]bool): bool { MapAnd(s, r) == MapConst(false) }

// Some member of a set that has any.
function Choice<E>(s: [E]bool): E;
axiom (forall<E> s: [E]bool :: {Choice(s)} s != Set_Empty() ==> s[Choice(s)]);

const Identity: [int]int;
axiom (forall n: int :: {Identity[n]} Identity[n] == n);
function {:inline} AtLeast(low: int): [int]bool { (lambda n: int :: low <= n) }
function {:inline} Range(low, count: int): [int]bool { (lambda n: int :: low <= n && n < low + count) }

// ---- Partial maps. Outside its domain a well-formed one holds the default.

datatype Map<K, V> { Map(dom: [K]bool, val: [K]V) }
type UnitMap K = Map K Unit;

function {:inline} Map_Empty<K, V>(): Map K V { Map(Set_Empty(), MapConst(Default())) }
function {:inline} Map_Singleton<K, V>(k: K, v: V): Map K V { Map_Update(Map_Empty(), k, v) }
function {:inline} Map_Contains<K, V>(m: Map K V, k: K): bool { m->dom[k] }
function {:inline} Map_At<K, V>(m: Map K V, k: K): V { m->val[k] }
function {:inline} Map_IsDisjoint<K, V>(m, n: Map K V): bool { Set_IsDisjoint(m->dom, n->dom) }
function {:inline} Map_WellFormed<K, V>(m: Map K V): bool { m->val == Map_Extract(m, m->dom)->val }
function {:inline} Map_Update<K, V>(m: Map K V, k: K, v: V): Map K V {
  Map(m->dom[k := true], m->val[k := v])
}
function {:inline} Map_Remove<K, V>(m: Map K V, k: K): Map K V {
  Map(m->dom[k := false], m->val[k := Default()])
}
function {:inline} Map_Swap<K, V>(m: Map K V, j, k: K): Map K V {
  Map_Update(Map_Update(m, j, m->val[k]), k, m->val[j])
}
function {:inline} Map_Extract<K, V>(m: Map K V, keys: [K]bool): Map K V {
  Map(keys, MapIte(keys, m->val, MapConst(Default())))
}
function {:inline} Map_Exclude<K, V>(m: Map K V, keys: [K]bool): Map K V {
  Map(MapDiff(m->dom, keys), MapIte(keys, MapConst(Default()), m->val))
}
// Where both have a key, the first wins.
function {:inline} Map_Union<K, V>(m, n: Map K V): Map K V {
  Map(MapOr(m->dom, n->dom), MapIte(m->dom, m->val, n->val))
}

// ---- Vectors: a length, and contents that hold the default outside it.
//
// Not every pair is a vector, so to the solver Vec is an abstract type whose fields are functions.
// An axiom about all values of a real datatype would be false of some, and prove anything.

datatype {:abstract} Vec<E> { Vec(contents: [int]E, len: int) }

axiom {:ctor "Vec"} (forall<E> v: Vec E :: {v->len} {v->contents}
  0 <= v->len && v == Vec(v->contents, v->len));
axiom {:ctor "Vec"} (forall<E> v: Vec E, i: int :: {v->contents[i]}
  Vec_Contains(v, i) || v->contents[i] == Default());

function {:inline} Vec_Len<E>(v: Vec E): int { v->len }
function {:inline} Vec_Nth<E>(v: Vec E, i: int): E { v->contents[i] }
function {:inline} Vec_Contains<E>(v: Vec E, i: int): bool { 0 <= i && i < v->len }
function {:inline} Vec_Has<E>(v: Vec E, contents: [int]E, len: int): bool {
  v->contents == contents && v->len == len
}

function Vec_Empty<E>(): Vec E;
axiom (forall<E> :: Vec_Has(Vec_Empty(): Vec E, MapConst(Default()), 0));

function Vec_Append<E>(v: Vec E, e: E): Vec E;
axiom (forall<E> v: Vec E, e: E :: {Vec_Append(v, e)}
  Vec_Has(Vec_Append(v, e), v->contents[v->len := e], v->len + 1));

// Drops the last element, if there is one.
function Vec_Remove<E>(v: Vec E): Vec E;
axiom (forall<E> v: Vec E :: {Vec_Remove(v)}
  if v->len == 0 then Vec_Remove(v) == v
  else Vec_Has(Vec_Remove(v), v->contents[v->len - 1 := Default()], v->len - 1));

// An index out of range changes nothing, here and in Vec_Swap.
function Vec_Update<E>(v: Vec E, i: int, e: E): Vec E;
axiom (forall<E> v: Vec E, i: int, e: E :: {Vec_Update(v, i, e)}
  if Vec_Contains(v, i) then Vec_Has(Vec_Update(v, i, e), v->contents[i := e], v->len)
  else Vec_Update(v, i, e) == v);

function {:inline} Vec_Swap<E>(v: Vec E, i, j: int): Vec E {
  if Vec_Contains(v, i) && Vec_Contains(v, j)
  then Vec_Update(Vec_Update(v, i, v->contents[j]), j, v->contents[i])
  else v
}

function Vec_Concat<E>(v, w: Vec E): Vec E;
axiom (forall<E> v, w: Vec E :: {Vec_Concat(v, w)}
  Vec_Has(Vec_Concat(v, w),
          (lambda i: int :: if i < v->len then v->contents[i] else w->contents[i - v->len]),
          v->len + w->len));

// The elements from `from` up to, but without, `to`; none if that is not a range of v.
function Vec_Slice<E>(v: Vec E, from, to: int): Vec E;
axiom (forall<E> v: Vec E, from, to: int :: {Vec_Slice(v, from, to)}
  if 0 <= from && from < to && to <= v->len
  then Vec_Has(Vec_Slice(v, from, to),
               (lambda i: int :: if 0 <= i && i < to - from then v->contents[from + i] else Default()),
               to - from)
  else Vec_Slice(v, from, to) == Vec_Empty());

// Finds a place where two different vectors of one length differ.
procedure Vec_Ext<E>(v, w: Vec E) returns (i: int);
ensures v->len == w->len && v->contents[i] == w->contents[i] ==> v == w;

// ---- The solver's own sequences.

type {:builtin "Seq"} Seq _;
function {:builtin "seq.empty"} Seq_Empty<E>(): Seq E;
function {:builtin "seq.unit"} Seq_Unit<E>(e: E): Seq E;
function {:builtin "seq.++"} Seq_Concat<E>(s, r: Seq E): Seq E;
function {:builtin "seq.len"} Seq_Len<E>(s: Seq E): int;
function {:builtin "seq.nth"} Seq_Nth<E>(s: Seq E, i: int): E;
function {:builtin "seq.extract"} Seq_Extract<E>(s: Seq E, from, count: int): Seq E;

// ---- Permissions. A `One T` is a permission, and a Map holds those that are its keys.

datatype One<T> { One(val: T) }
datatype Cell<K, V> { Cell(key: One K, val: V) }

// A primitive's body is its meaning, and runs in place of each call. A first parameter named `path`
// stands for the caller's variable: its new value is the local `updated`.

pure procedure {:primitive} Move<T>({:linear_in} from: T, {:linear_out} to: T) { assert from == to; }

pure procedure {:primitive} Path_Load<V>(path: V) returns (v: V) { v := path; }

pure procedure {:primitive} Path_Store<V>(path: V, v: V) {
  var updated: V;
  updated := v;
}

pure procedure {:primitive} One_Get<K>({:linear} path: UnitMap K, {:linear_out} k: K) {
  var updated: UnitMap K;
  assert Map_Contains(path, k);
  updated := Map(path->dom[k := false], path->val);
}

pure procedure {:primitive} One_Put<K>({:linear} path: UnitMap K, {:linear_in} k: K) {
  var updated: UnitMap K;
  updated := Map(path->dom[k := true], path->val);
}

pure procedure {:primitive} Map_MakeEmpty<K, V>() returns ({:linear} m: Map K V) { m := Map_Empty(); }

pure procedure {:primitive} Map_Get<K, V>({:linear} path: Map K V, {:linear_out} k: K)
returns ({:linear} v: V) {
  var updated: Map K V;
  assert Map_Contains(path, k);
  v, updated := Map_At(path, k), Map_Remove(path, k);
}

pure procedure {:primitive} Map_Put<K, V>({:linear} path: Map K V, {:linear_in} k: K, {:linear_in} v: V) {
  var updated: Map K V;
  updated := Map_Update(path, k, v);
}

pure procedure {:primitive} Map_Split<K, V>({:linear} path: Map K V, keys: [K]bool)
returns ({:linear} part: Map K V) {
  var updated: Map K V;
  assert Set_IsSubset(keys, path->dom);
  part, updated := Map_Extract(path, keys), Map_Exclude(path, keys);
}

pure procedure {:primitive} Map_Join<K, V>({:linear} path: Map K V, {:linear_in} part: Map K V) {
  var updated: Map K V;
  updated := Map_Union(path, part);
}

// ---- Fresh locations, and permissions tagged with one.

type Loc;
datatype Tag<V> { Tag(loc: Loc, val: V) }

function {:inline} Tags<V>(loc: Loc, values: [V]bool): [One (Tag V)]bool {
  (lambda tag: One (Tag V) :: tag->val->loc == loc && values[tag->val->val])
}

pure procedure {:primitive} Loc_New() returns ({:linear} {:pool "Loc_New"} fresh: One Loc) {
  assume {:add_to_pool "Loc_New", fresh} true;
}

pure procedure {:primitive} Tag_New()
returns ({:linear} {:pool "Loc_New"} fresh: One Loc, {:linear} tag: One (Tag Unit)) {
  assume {:add_to_pool "Loc_New", fresh} true;
  tag := One(Tag(fresh->val, Unit()));
}

pure procedure {:primitive} Tags_New<V>(values: [V]bool)
returns ({:linear} {:pool "Loc_New"} fresh: One Loc, {:linear} tags: UnitMap (One (Tag V))) {
  assume {:add_to_pool "Loc_New", fresh} true;
  tags := Map(Tags(fresh->val, values), MapConst(Unit()));
}

// ---- Ghost code's way to read a global, assume and assert.

pure procedure Copy<T>(original: T) returns (copy: T);
ensures copy == original;

pure procedure Assume(condition: bool);
ensures condition;

pure action Assert(condition: bool) { assert condition; }
