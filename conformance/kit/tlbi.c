/* Decodes the TLBI and DSB instructions of an RMM, for 4 KiB granules. */
#include <string.h>

#include "bits.h"
#include "stage2.h"
#include "tlb.h"

enum { PAGE_SHIFT = 12, SMALL_GRANULE = 1 };

static bool consume(const char **text, const char *part)
{
    bool found = strncmp(*text, part, strlen(part)) == 0;
    *text += found ? strlen(part) : 0;
    return found;
}

/* False if the hint names another size of granule, for then nothing need go. */
static bool one_address(struct invalidation *what, uint64_t operand, bool lpa2)
{
    uint64_t granule = field(operand, 46, 2);
    what->ipa = field(operand, 0, 40) << PAGE_SHIFT;
    what->size = 1;
    what->level = (int)field(operand, 44, 2);
    what->hinted = granule && (what->level || lpa2);
    return granule <= SMALL_GRANULE;
}

static bool range(struct invalidation *what, uint64_t operand, bool lpa2)
{
    what->ipa = field(operand, 0, 37) << (lpa2 ? 16 : PAGE_SHIFT);
    what->size = (field(operand, 39, 5) + 1) << (5 * field(operand, 44, 2) + 1 + PAGE_SHIFT);
    what->level = (int)field(operand, 37, 2);
    what->hinted = what->level;
    /* The range is unpredictable if it starts within an entry of the hinted level. */
    return field(operand, 46, 2) == SMALL_GRANULE && !(what->hinted && what->ipa % level_size(what->level));
}

void kit_tlbi(const char *operation, uint64_t operand, uint64_t vttbr, uint64_t vtcr)
{
    const struct stage2_registers registers = {vttbr, vtcr};
    struct invalidation what = {.kinds = TLB_BOTH, .vmid = stage2_vmid(registers), .size = UINT64_MAX};
    const bool is_range = consume(&operation, "r");
    if (consume(&operation, "ipas2")) {
        what.kinds = TLB_STAGE2;
        what.leaves_only = consume(&operation, "l");
        if (!(is_range ? range : one_address)(&what, operand, stage2_has_lpa2(registers)))
            return;
    } else if (consume(&operation, "all")) {
        what.every_vmid = true;
    } else if (!consume(&operation, "vmalls12")) {
        /* Those by virtual address or ASID cannot be relied on: the RMM knows neither. */
        if (!consume(&operation, "vmall"))
            return;
        what.kinds = TLB_COMBINED;
    }
    if (!consume(&operation, "e1"))
        return;
    what.broadcast = consume(&operation, "is") || consume(&operation, "os");
    tlb_invalidate(what);
}

void kit_dsb(const char *option)
{
    const bool is_shared = consume(&option, "sy") || consume(&option, "osh") || consume(&option, "ish");
    /* One for loads or stores alone does not wait for maintenance. */
    if ((is_shared || consume(&option, "nsh")) && (!*option || strcmp(option, "nxs") == 0))
        tlb_complete(is_shared);
}
