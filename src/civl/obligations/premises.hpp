#pragma once

#include "civl/obligations/proof.hpp"

// What is taken on trust, and so must at least not be contradictory.
namespace seriatim::civl {

// Of the paper's notation. That it copies no permission is proved where it can be.
void check_primitive(Machine& machine, Proof& proof, const Procedure& primitive);

// Last of all: the axioms are tried on the terms that the obligations mention.
void add_axioms_and_definitions(Machine& machine, Proof& proof);

}  // namespace seriatim::civl
