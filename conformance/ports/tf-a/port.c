/* TF-A's GPT library, lib/gpt_rme, as a target with a monitor and no RMM. */
#define _DEFAULT_SOURCE
#include "port.h"

#include <errno.h>
#include <sys/mman.h>

#include <lib/gpt_rme/gpt_rme.h>
#include <lib/smccc.h>

#define GIGABYTE (UINT64_C(1) << 30)
#define ROOT_BASE GIGABYTE
/* Two 512 MB descriptors, so that one can be split while its neighbour stays whole. */
#define MEMORY_BASE (2 * GIGABYTE)
#define MEMORY_SIZE GIGABYTE

/*
 * The library uses a table's physical address as a pointer, so the tables are mapped at that
 * address: high in the Root gigabyte, above any heap and below ASan's shadow memory.
 */
#define LEVEL1_BASE UINT64_C(0x7f000000)
#define LEVEL1_SIZE UINT64_C(0x20000)
#define LEVEL0_BASE (LEVEL1_BASE + LEVEL1_SIZE)
#define LEVEL0_SIZE SZ_4K /* with the locks that follow the table */
#define TABLES_SIZE (LEVEL1_SIZE + LEVEL0_SIZE)

#define CALL_DELEGATE 0xc40001b0u
#define CALL_UNDELEGATE 0xc40001b1u

enum { CALL_UNKNOWN = -1, CALL_BAD_ADDRESS = -2, CALL_BAD_PAS = -3 };

static char *memory;

static void *map_zeroed(uint64_t preferred_address, size_t size)
{
    void *mapping = mmap((void *)preferred_address, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        kit_panic("cannot map the machine's memory");
    return mapping;
}

/* In the order of TF-A's own boot: BL2 builds and enables the tables, and BL31 takes them over. */
static void boot(void)
{
    if (map_zeroed(LEVEL1_BASE, TABLES_SIZE) != (void *)LEVEL1_BASE)
        kit_panic("cannot map the GPT at its physical address");
    memory = map_zeroed(0, MEMORY_SIZE);

    pas_region_t regions[] = {
        GPT_MAP_REGION_BLOCK(ROOT_BASE, GIGABYTE, GPT_GPI_ROOT),
        GPT_MAP_REGION_GRANULE(MEMORY_BASE, MEMORY_SIZE, GPT_GPI_NS),
    };
    if (gpt_init_l0_tables(GPCCR_PPS_4GB, LEVEL0_BASE, LEVEL0_SIZE) != 0 ||
        gpt_init_pas_l1_tables(GPCCR_PGS_4K, LEVEL1_BASE, LEVEL1_SIZE, regions,
                               ARRAY_SIZE(regions)) != 0 ||
        gpt_enable() != 0 || gpt_runtime_init() != 0)
        kit_panic("the GPT library did not start");
}

static void *physical(uint64_t pa, size_t size)
{
    if (port_range_holds(MEMORY_BASE, MEMORY_SIZE, pa, size))
        return memory + (pa - MEMORY_BASE);
    if (port_range_holds(LEVEL1_BASE, TABLES_SIZE, pa, size))
        return (void *)pa;
    return NULL;
}

/*
 * TF-A's handler for the Realm world passes the address on unchecked. The Arm platforms' handler
 * for the Secure world takes a range, and for one granule refuses only an end that overflows.
 */
static uint64_t el3_call(enum kit_pas world, const uint64_t x[KIT_REGISTERS])
{
    uint32_t function = (uint32_t)x[0];
    uint64_t pa = x[1];
    if (function != CALL_DELEGATE && function != CALL_UNDELEGATE)
        return (uint64_t)CALL_UNKNOWN;
    if (world == KIT_PAS_SECURE && UINT64_MAX - pa < SZ_4K)
        return (uint64_t)CALL_BAD_ADDRESS;

    unsigned caller = world == KIT_PAS_REALM ? SMC_FROM_REALM : SMC_FROM_SECURE;
    int error = function == CALL_DELEGATE ? gpt_delegate_pas(pa, SZ_4K, caller)
                                          : gpt_undelegate_pas(pa, SZ_4K, caller);
    switch (error) {
    case 0:
        return 0;
    case -EINVAL:
        return (uint64_t)CALL_BAD_ADDRESS;
    case -EPERM:
        return (uint64_t)CALL_BAD_PAS;
    default:
        kit_panic("the GPT library returned an error that its callers do not expect");
    }
}

static const struct port_range delegable = {MEMORY_BASE, MEMORY_SIZE, KIT_PAS_NS};

const struct port port = {
    .memory = &delegable,
    .memory_count = 1,
    .boot = boot,
    .physical = physical,
    .el3_call = el3_call,
};
