/*
 * TF-RMM's SMMU driver maps donated granules for good, at addresses that it has reserved. A second
 * mapping of one page would be shared between forks, so the granule itself moves there meanwhile.
 */
#define _DEFAULT_SOURCE
#include "glue.h"

#if GLUE_RMI == 2
#include "include/port_smmu.h"

#include <string.h>
#include <sys/mman.h>
#include <xlat_low_va.h>

enum { PAGE_LIMIT = 64 };

static _Alignas(GRANULE_SIZE) char pages[PAGE_LIMIT][GRANULE_SIZE];
static size_t reserved;

/* The firmware's own page tables are kept too, so that it refuses what it would on hardware. */
static struct mapping {
    uintptr_t va, pa;
} mappings[PAGE_LIMIT];

static struct mapping *mapping_at(uintptr_t address)
{
    const size_t index = (address - (uintptr_t)pages) / GRANULE_SIZE;
    if (index >= reserved)
        kit_panic("the SMMU's driver used an address that it had not reserved");
    return &mappings[index];
}

static void protect(uintptr_t address, size_t size, int access)
{
    if (mprotect((void *)address, size, access) != 0)
        kit_panic("the port cannot protect the SMMU's tables");
}

int port_window_reserve(size_t size, uintptr_t *address)
{
    uintptr_t va;
    const int error = xlat_low_va_reserve(size, &va);
    if (error)
        return error;
    if (size > (PAGE_LIMIT - reserved) * GRANULE_SIZE)
        kit_panic("the SMMU's driver reserves more addresses than the port has");
    *address = (uintptr_t)pages[reserved];
    for (size_t offset = 0; offset < size; offset += GRANULE_SIZE)
        mappings[reserved++].va = va + offset;
    protect(*address, size, PROT_NONE);
    return 0;
}

int port_window_populate(uintptr_t address, uintptr_t pa, size_t size, uint64_t attributes)
{
    const int error = xlat_low_va_populate(mapping_at(address)->va, pa, size, attributes);
    for (size_t offset = 0; !error && offset < size; offset += GRANULE_SIZE)
        mapping_at(address + offset)->pa = pa + offset;
    return error;
}

int port_window_commit_cleared(uintptr_t address, size_t size)
{
    const int error = xlat_low_va_commit(mapping_at(address)->va, size);
    if (error)
        return error;
    protect(address, size, PROT_READ | PROT_WRITE);
    for (uintptr_t page = address; page < address + size; page += GRANULE_SIZE) {
        glue_move_granule(mapping_at(page)->pa, (char *)page);
        memset(glue_own_granule(mapping_at(page)->pa), 0, GRANULE_SIZE);
    }
    return 0;
}

int port_window_decommit(uintptr_t address, size_t size)
{
    const int error = xlat_low_va_decommit(mapping_at(address)->va, size);
    if (error)
        return error;
    for (uintptr_t page = address; page < address + size; page += GRANULE_SIZE)
        glue_move_granule(mapping_at(page)->pa, NULL);
    protect(address, size, PROT_NONE);
    return 0;
}

int port_window_depopulate(uintptr_t address, size_t size)
{
    return xlat_low_va_depopulate(mapping_at(address)->va, size);
}
#endif
