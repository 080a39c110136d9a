/* Lets GenMC's own tests compile for Seriatim. */
#include <assert.h>
#include <seriatim/explore.h>
#include <stdint.h>

#define __VERIFIER_assume(condition) seriatim_assume(!!(condition))
