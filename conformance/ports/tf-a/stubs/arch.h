/* The headers in this folder stand in for TF-A's, with only what its GPT library uses. */
#ifndef STUB_ARCH_H
#define STUB_ARCH_H

#include <lib/utils_def.h>

#define SCTLR_C_BIT (UL(1) << 2)

#endif
