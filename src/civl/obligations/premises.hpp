#pragma once

#include "civl/obligations/proof.hpp"

// What is taken on trust, and so must at least not be contradictory.
namespace seriatim::civl {

// Of the paper's notation. What it puts in a linear global is proved where it can be.
void check_primitive(Machine& machine, Proof& proof, const Procedure& primitive);

// Last of all: the axioms are tried on the terms that the obligations mention.
void add_axioms_and_definitions(Machine& machine, Proof& proof);

}  // namespace seriatim::civl
