// The size of a set. That of an infinite one is some integer, perhaps negative. Sizes still add up:
// counting extends to all sets because the bounded integer functions, less those that are nearly
// everywhere zero, are a free group (Nobeling, 1968). Only the laws of order need finite sets.

function Set_Size<E>(s: [E]bool): int;
function Set_IsFinite<E>(s: [E]bool): bool;

// True under --assume-termination, and otherwise false.
function Set_AllFinite#(): bool;

axiom (forall<E> :: Set_IsFinite(Set_Empty(): [E]bool));
axiom (forall low, high: int :: {Set_IsFinite((lambda n: int :: low <= n && n < high))}
  Set_IsFinite((lambda n: int :: low <= n && n < high)));
axiom (forall<E> s: [E]bool, e: E, member: bool :: {Set_IsFinite(s[e := member])}
  Set_IsFinite(s[e := member]) == Set_IsFinite(s));
axiom (forall<E> s, r: [E]bool :: {Set_IsFinite(MapOr(s, r))}
  Set_IsFinite(MapOr(s, r)) == (Set_IsFinite(s) && Set_IsFinite(r)));
axiom (forall<E> s, r: [E]bool :: {Set_IsFinite(MapAnd(s, r))}
  Set_IsFinite(s) || Set_IsFinite(r) ==> Set_IsFinite(MapAnd(s, r)));

axiom (forall<E> :: Set_Size(Set_Empty(): [E]bool) == 0);
axiom (forall<E> s: [E]bool :: {Set_Size(s)}
  Set_AllFinite#() || Set_IsFinite(s) ==> Set_Size(s) >= 0);
axiom (forall<E> s: [E]bool, e: E :: {s[e := true]}
  Set_Size(s[e := true]) == Set_Size(s) + (if s[e] then 0 else 1));
axiom (forall<E> s: [E]bool, e: E :: {s[e := false]}
  Set_Size(s[e := false]) == Set_Size(s) - (if s[e] then 1 else 0));

// Any r cuts s in two.
axiom (forall<E> s, r: [E]bool :: {Set_Size(MapAnd(s, r))} {Set_Size(MapDiff(s, r))}
  Set_Size(MapAnd(s, r)) + Set_Size(MapDiff(s, r)) == Set_Size(s));
// Inclusion and exclusion.
axiom (forall<E> s, r: [E]bool :: {Set_Size(MapAnd(s, r))} {Set_Size(MapOr(s, r))}
  Set_Size(MapOr(s, r)) == Set_Size(s) + Set_Size(r) - Set_Size(MapAnd(s, r)));

pure procedure Lemma_SetSize_Add<E>(s: [E]bool, e: E) returns (larger: [E]bool);
requires !s[e];
ensures larger == s[e := true] && Set_Size(larger) == Set_Size(s) + 1;

pure procedure Lemma_SetSize_Remove<E>(s: [E]bool, e: E) returns (smaller: [E]bool);
requires s[e];
ensures smaller == s[e := false] && Set_Size(smaller) == Set_Size(s) - 1;

pure procedure Lemma_SetSize_Subset<E>(part, whole: [E]bool);
requires Set_IsSubset(part, whole);
ensures Set_IsFinite(whole) ==> Set_IsFinite(part);
ensures (Set_AllFinite#() || Set_IsFinite(whole)) && part != whole ==>
  Set_Size(part) < Set_Size(whole);
