#ifndef STUB_LIB_UTILS_DEF_H
#define STUB_LIB_UTILS_DEF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef unsigned long u_register_t;
/* The library stores these over 64-bit descriptors. */
typedef unsigned __int128 __attribute__((may_alias)) uint128_t;

#define __unused __attribute__((unused))

#define U(number) (number##U)
#define UL(number) (number##UL)
#define ULL(number) (number##ULL)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof *(array))

#define SZ_4K (UL(4) << 10)
#define SZ_16K (UL(16) << 10)
#define SZ_64K (UL(64) << 10)
#define SZ_1M (UL(1) << 20)
#define SZ_2M (UL(2) << 20)
#define SZ_32M (UL(32) << 20)
#define SZ_512M (UL(512) << 20)

#endif
