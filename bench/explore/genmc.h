/* Lets GenMC's own tests compile for Seriatim. */
#include <seriatim/explore.h>

#define __VERIFIER_assume(condition) seriatim_assume(!!(condition))
