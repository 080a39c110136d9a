// The size of a set. These laws hold of finite sets, so they are trusted to be used of no other.

function Set_Size<E>(s: [E]bool): int;

axiom (forall<E> :: Set_Size(Set_Empty(): [E]bool) == 0);
axiom (forall<E> s: [E]bool :: {Set_Size(s)} Set_Size(s) >= 0);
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
ensures part != whole ==> Set_Size(part) < Set_Size(whole);
