/* The protective steps of a design that a build can leave out, under the names of its model. */
#ifndef SAFEGUARDS_H
#define SAFEGUARDS_H

#include <stdbool.h>

bool safeguard_is_built_in(const char *name);

/* A build finds the names by searching for this. */
#define SAFEGUARD(name) safeguard_is_built_in(#name)

#endif
