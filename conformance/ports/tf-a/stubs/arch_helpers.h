/* System registers and maintenance instructions, on the kit's hardware. */
#ifndef STUB_ARCH_HELPERS_H
#define STUB_ARCH_HELPERS_H

#include <arch.h>

#include "kit.h"

#define read_sctlr_el3() SCTLR_C_BIT
#define read_gpccr_el3() kit_gpc.gpccr
#define read_gptbr_el3() kit_gpc.gptbr
#define write_gpccr_el3(value) (kit_gpc.gpccr = (value))
#define write_gptbr_el3(value) (kit_gpc.gptbr = (value))

#define isb kit_barrier
#define dsb kit_barrier
#define dsbsy kit_barrier
#define dsbosh kit_barrier
#define dsboshst kit_barrier
#define dsbishst kit_barrier

#define tlbipaallos kit_gpt_invalidate_all

/* Functions, because the library keeps them in tables. */
#define DEFINE_RANGE_INVALIDATION(suffix, size)                                                    \
    static inline void tlbirpalos_##suffix(uintptr_t pa)                                           \
    {                                                                                              \
        kit_gpt_invalidate(pa, size);                                                              \
    }

DEFINE_RANGE_INVALIDATION(4k, SZ_4K)
DEFINE_RANGE_INVALIDATION(16k, SZ_16K)
DEFINE_RANGE_INVALIDATION(64k, SZ_64K)
DEFINE_RANGE_INVALIDATION(2m, SZ_2M)
DEFINE_RANGE_INVALIDATION(32m, SZ_32M)
DEFINE_RANGE_INVALIDATION(512m, SZ_512M)

/* This one stops at the point of coherency, so it is no `flush` event. */
#define flush_dcache_range(address, size) ((void)(address), (void)(size), kit_barrier())

/* The operand has NS in bit 63 and NSE in bit 62: the reverse of their order in kit_pas. */
static inline void flush_dcache_to_popa_range(uintptr_t operand, size_t size)
{
    unsigned ns = operand >> 63, nse = operand >> 62 & 1;
    kit_flush((enum kit_pas)(nse << 1 | ns), operand << 2 >> 2, size);
}

#define flush_dcache_to_popa_range_mte2 flush_dcache_to_popa_range

#endif
