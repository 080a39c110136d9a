// Singly linked lists. Reachability follows Lahiri and Qadeer, "Back to the future: revisiting
// precise program verification using SMT solvers" (POPL 2008), whose rules are the axioms here.

datatype Node<V> { Node(next: Option Loc, val: V) }
type Link = Option Loc;
type Links V = [One Loc]Node V;
type Nodes V = Map (One Loc) (Node V);

// Walking from a, one meets b, and meets c no sooner.
function Between<V>(h: Links V, a, b, c: Link): bool;
// Walking from a, one meets b without first meeting c.
function Avoiding<V>(h: Links V, a, b, c: Link): bool;

function {:inline} Reaches<V>(h: Links V, a, b: Link): bool { Between(h, a, b, b) }
function {:inline} BetweenSet<V>(h: Links V, a, c: Link): [Loc]bool {
  (lambda b: Loc :: Between(h, a, Some(b), c))
}

// Walks of no step and of one.
axiom (forall<V> h: Links V, a: Link :: Reaches(h, a, a));
axiom (forall<V> h: Links V, p: Loc :: {h[One(p)]}
  Reaches(h, Some(p), h[One(p)]->next));
axiom (forall<V> h: Links V, p: Loc, b: Link :: {h[One(p)], Reaches(h, Some(p), b)}
  Reaches(h, Some(p), b) && b != Some(p) ==>
    h[One(p)]->next != Some(p) && Between(h, Some(p), h[One(p)]->next, b));

// What one walk meets is in a linear order that begins at its start.
axiom (forall<V> h: Links V, a, b: Link :: {Reaches(h, a, b)}
  Reaches(h, a, b) ==> Between(h, a, a, b));
axiom (forall<V> h: Links V, a, b: Link :: {Between(h, a, b, a)}
  Between(h, a, b, a) ==> b == a);
axiom (forall<V> h: Links V, a, b, c: Link :: {Reaches(h, a, b), Reaches(h, a, c)}
  Reaches(h, a, b) && Reaches(h, a, c) ==> Between(h, a, b, c) || Between(h, a, c, b));
axiom (forall<V> h: Links V, a, b, c: Link :: {Between(h, a, b, c)}
  Between(h, a, b, c) ==> Reaches(h, a, b) && Reaches(h, b, c));

// Walks join, and a point on either half of a walk is on the whole.
axiom (forall<V> h: Links V, a, b, c: Link :: {Reaches(h, a, b), Reaches(h, b, c)}
  Reaches(h, a, b) && Reaches(h, b, c) ==> Reaches(h, a, c));
axiom (forall<V> h: Links V, a, b, c, m: Link ::
  {Between(h, a, b, c), Between(h, a, m, b)}
  Between(h, a, b, c) && Between(h, a, m, b) ==> Between(h, a, m, c) && Between(h, m, b, c));
axiom (forall<V> h: Links V, a, b, c, m: Link ::
  {Between(h, a, b, c), Between(h, b, m, c)}
  Between(h, a, b, c) && Between(h, b, m, c) ==> Between(h, a, m, c) && Between(h, a, b, m));

// Each of the two relations defines the other.
axiom (forall<V> h: Links V, a, b, c: Link :: {Between(h, a, b, c)}
  Between(h, a, b, c) == (Avoiding(h, a, b, c) && Avoiding(h, a, c, c)));
axiom (forall<V> h: Links V, a, b, c: Link :: {Avoiding(h, a, b, c)}
  Avoiding(h, a, b, c) == (Between(h, a, b, c) || (Reaches(h, a, b) && !Reaches(h, a, c))));

// After p's node is replaced, a walk either never leaves p, or leaves it once by the new link.
function {:inline} AvoidingBoth<V>(h: Links V, a, b, c, d: Link): bool {
  Avoiding(h, a, b, c) && Avoiding(h, a, b, d)
}
axiom (forall<V> h: Links V, p: Loc, node: Node V, a, b, c: Link ::
  {Avoiding(h[One(p) := node], a, b, c)}
  Avoiding(h[One(p) := node], a, b, c) ==
    (AvoidingBoth(h, a, b, c, Some(p)) ||
     (c != Some(p) && Avoiding(h, a, Some(p), c) && AvoidingBoth(h, node->next, b, c, Some(p)))));

// The list from `head` ends, and all its nodes are in the map.
function {:inline} InDomain<V>(nodes: Nodes V, head: Link): bool {
  Between(nodes->val, head, head, None()) &&
  (forall p: Loc :: Between(nodes->val, head, Some(p), None()) ==> nodes->dom[One(p)])
}

// `more` has all the nodes of `nodes`, unchanged.
function {:inline} Extends<V>(more, nodes: Nodes V): bool {
  Set_IsSubset(nodes->dom, more->dom) &&
  Map_Extract(nodes, nodes->dom)->val == Map_Extract(more, nodes->dom)->val
}

// A list's values as a stack, a set, and the tail of a queue. Each has a lemma that unfolds it by one
// node, and one that says that other nodes do not matter.

function StackAbs<V>(head: Link, nodes: Nodes V): Vec V;
function {:inline} StackAbsDef<V>(head: Link, nodes: Nodes V): Vec V {
  if head == None() then Vec_Empty()
  else Vec_Append(StackAbs(nodes->val[One(head->t)]->next, nodes), nodes->val[One(head->t)]->val)
}

pure procedure StackAbsLemma<V>(head: Link, nodes: Nodes V);
requires InDomain(nodes, head);
ensures StackAbs(head, nodes) == StackAbsDef(head, nodes);

pure procedure StackFrameLemma<V>(head: Link, nodes, more: Nodes V);
requires InDomain(nodes, head) && Extends(more, nodes);
ensures StackAbs(head, more) == StackAbs(head, nodes);

function SetAbs<V>(head: Link, nodes: Nodes V): [V]bool;
function {:inline} SetAbsDef<V>(head: Link, nodes: Nodes V): [V]bool {
  if head == None() then Set_Empty()
  else Set_Add(SetAbs(nodes->val[One(head->t)]->next, nodes), nodes->val[One(head->t)]->val)
}

pure procedure SetAbsLemma<V>(head: Link, nodes: Nodes V);
requires InDomain(nodes, head);
ensures SetAbs(head, nodes) == SetAbsDef(head, nodes);

pure procedure SetFrameLemma<V>(head: Link, nodes, more: Nodes V);
requires InDomain(nodes, head) && Extends(more, nodes);
ensures SetAbs(head, more) == SetAbs(head, nodes);

function QueueAbs<V>(front: Vec V, head: Link, nodes: Nodes V): Vec V;
function {:inline} QueueAbsDef<V>(front: Vec V, head: Link, nodes: Nodes V): Vec V {
  if head == None() then front
  else QueueAbs(Vec_Append(front, nodes->val[One(head->t)]->val), nodes->val[One(head->t)]->next, nodes)
}

pure procedure QueueAbsLemma<V>(front: Vec V, head: Link, nodes: Nodes V);
requires InDomain(nodes, head);
ensures QueueAbs(front, head, nodes) == QueueAbsDef(front, head, nodes);

pure procedure QueueFrameLemma<V>(front: Vec V, head: Link, nodes, more: Nodes V);
requires InDomain(nodes, head) && Extends(more, nodes);
ensures QueueAbs(front, head, more) == QueueAbs(front, head, nodes);
