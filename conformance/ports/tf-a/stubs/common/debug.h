#ifndef STUB_COMMON_DEBUG_H
#define STUB_COMMON_DEBUG_H

#include <stdio.h>

#define ERROR(...) fprintf(stderr, __VA_ARGS__)

/* Silent, but their arguments still count as used. */
#define INFO(...) ((void)(0 && ERROR(__VA_ARGS__)))
#define VERBOSE INFO

#endif
