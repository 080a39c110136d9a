// Kinds of mistake that Boogie's Civl has let through, at one time or another.
var {:layer 0,2} x: int;
yield invariant {:layer 1} Yield();
yield procedure {:layer 0} Set(v: int); refines atomic action {:layer 1} _ { x := v; }

//// disjointness after the step is no excuse: violated
var {:layer 0,1} {:linear} pool: UnitMap (One int);
yield procedure {:layer 0} Give({:linear_in} p: One int);
refines atomic action {:layer 1} _ { call One_Put(pool, p); x := 1; }
yield procedure {:layer 1} P({:linear_in} p: One int) refines atomic action {:layer 2} _ { x := 1; } { call Give(p); }
yield invariant {:layer 1} Zero({:linear} q: One int);
preserves x == 0;  // <- non-interference

//// a consumed token is in the set that it joined: violated
var {:layer 0,1} {:linear} done: UnitMap (One int);
var {:layer 0,1} n: int;
action {:layer 1} Finish({:linear_in} t: One int) { call One_Put(done, t); n := n + 1; }
right action {:layer 1} Count() returns (r: int) { r := n; }  // <- commutativity

//// an input that is yet to be given is not disjoint: violated
yield procedure {:layer 1} P({:linear_in} a: One int, {:linear_out} b: One int) {
  assert {:layer 1} a != b;  // <- assertion
  call {:layer 1} Move(a, b);  // <- gate
}

//// sync needs a left mover at every layer: error
atomic action {:layer 1} Low() refines High; { }
left action {:layer 2} High() { }
yield procedure {:layer 0} Q(); refines Low;
yield procedure {:layer 2} P() {
  async call {:sync} Q();  // <- layer
}

//// action refinement sees what a callee changes: violated
action {:layer 1} Inner() { x := 1; }
action {:layer 1} Low() refines High; { call Inner(); }  // <- refinement
action {:layer 2} High() { }

//// a mover procedure cannot yield: error
yield left procedure {:layer 1} P() {
  call Yield();  // <- layer
}

//// a mover procedure is checked: violated
yield left procedure {:layer 1} P(n: int) {
  assert {:layer 1} n > 0;  // <- assertion
}

//// a mover procedure has its declared type: violated
yield right procedure {:layer 1} P() {
  call Set(1);  // <- mover-type
}

//// permissions from a call are not held before it: violated
yield procedure {:layer 1} Take({:linear_in} all: UnitMap (One int), i: int)
returns ({:linear} rest: UnitMap (One int), {:linear} one: One int);
refines atomic action {:layer 2} _ { rest := all; one := One(i); call One_Get(rest, one); }
yield procedure {:layer 1} P({:linear_in} all: UnitMap (One int), i: int) returns ({:linear} rest: UnitMap (One int))
refines atomic action {:layer 2} _ { assert Map_Contains(all, One(i)); rest := all; } {
  var one: One int;
  one := One(i);
  rest := all;
  call rest, one := Take(rest, i);
}  // <- refinement

//// a layer where no procedure ends: violated
yield procedure {:layer 9} P() {
  assert {:layer 5} false;  // <- assertion
}

//// a loop yields at its head: violated
yield procedure {:layer 1} P() refines atomic action {:layer 2} _ { x := 0; } {
  call Set(0);
  goto Head;
Head:
  assume true;
  assert {:layer 1} x == 0;  // <- assertion
  assume {:yields} true;
  goto Head, Out;
Out:
}

//// arms run in either order: violated
var {:layer 0,1} y: int;
yield procedure {:layer 0} Raise(); refines right action {:layer 1} _ { y := 1; }
yield procedure {:layer 0} Check(); refines right action {:layer 1} _ { assert y == 1; }
yield procedure {:layer 1} P() {
  call Raise() | Check();  // <- gate
}

//// arguments of a loop invariant are read before the yield: violated
yield invariant {:layer 1} IsZero(n: int); preserves n == 0;
yield procedure {:layer 1} P() refines atomic action {:layer 2} _ { x := 0; } {
  call Set(0);
  while (false) invariant {:yields} true; invariant call IsZero(x); { }
  assert {:layer 1} x == 0;  // <- assertion
}

//// only a linear parameter is disjoint: violated
var {:layer 0,1} y: int;
both action {:layer 1} Write(t: One int) { assert t->val == 0; y := 2 * y + 1; }  // <- commutativity
action {:layer 1} Other(t: One int) { assert t->val == 0; y := 0; }

//// a lemma that never ends: unknown
pure procedure Absurd(n: int) ensures false; { call Absurd(n); }  // <- termination
yield procedure {:layer 1} P() { call {:layer 1} Absurd(0); assert {:layer 1} false; }

//// ghost code writes only its own layer: error
yield procedure {:layer 1} P() {
  call {:layer 1} x := Copy(1);  // <- layer
}

//// a written gate covers the body: violated
action {:layer 1} A(n: int) asserts n >= 0; {
  assert n > 0;  // <- gate
}

//// a global invariant holds between actions: violated
invariant {:layer 1} Positive();
preserves x > 0;  // <- non-interference

//// pools and generics: holds
function Big<T>(t: T): int;
axiom (forall<T> t: T :: {Big(t)} Big(t) > 5);
pure action Pick(n: int) returns ({:pool "P"} m: int) asserts {:add_to_pool "P", n + 1} true; { assume m > n; }
procedure Q<T>(t: T) { assert Big(t) > 0 && Big(true) > 0; }

//// features that are missing say so: error
function {:builtin "assert false"} F(n: int): int;  // <- unsupported
procedure {:inline 1} P() { }  // <- unsupported
var b: bv32;  // <- name
