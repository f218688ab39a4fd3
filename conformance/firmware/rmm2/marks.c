/* The granules and entries that operations keep in an intermediate state, and whom that blocks. */
#include "rmm/rec.h"
#include "rmm/version.h"
#include "rmm2/devices/device_memory.h"
#include "rmm2/operation.h"

static uint64_t mark_number(uint64_t pa)
{
    return is_device_granule(pa) ? MEMORY_GRANULES + device_granule_number(pa) : granule_number(pa);
}

/* NULL unless one has marked the granule. */
static const struct operation *marker_of(uint64_t pa)
{
    if (!granule_at(pa) && !is_device_granule(pa))
        return NULL;
    for (uint64_t handle = 0; handle < HANDLES; handle++) {
        const struct operation *operation = operation_named(handle);
        if (operation && operation->marks.granules[mark_number(pa)])
            return operation;
    }
    return NULL;
}

bool granule_is_marked(uint64_t pa)
{
    return marker_of(pa) != NULL;
}

bool granule_is_being_mapped(uint64_t pa)
{
    const struct operation *operation = marker_of(pa);
    return operation && FUNCTION_ID(operation->x[0]) == RMI_RTT_DEV_MAP;
}

/* Among the entries for that range, from the root down to `level`. */
static bool entry_is_marked(uint64_t ipa, uint64_t size, int64_t level)
{
    for (uint64_t handle = 0; handle < HANDLES; handle++) {
        const struct operation *operation = operation_named(handle);
        if (operation && operation->x[1] == current.x[1] && operation->marks.level <= level &&
            ipa < operation->marks.top && operation->marks.base < ipa + size)
            return true;
    }
    return false;
}

struct granule *granule_in_state(uint64_t pa, enum granule_state state)
{
    struct granule *granule = granule_at(pa);
    return granule && granule->state == state ? granule : NULL;
}

static uint64_t mark(uint64_t pa, bool is_in_state)
{
    if (granule_is_marked(pa))
        return RMI_BLOCKED;
    if (!is_in_state || current.marks.granules[mark_number(pa)])
        return RMI_ERROR_INPUT;
    current.marks.granules[mark_number(pa)] = true;
    return RMI_SUCCESS;
}

uint64_t mark_granule(uint64_t pa, enum granule_state state)
{
    return mark(pa, granule_in_state(pa, state) != NULL);
}

uint64_t mark_device_granule(uint64_t pa, enum granule_state state)
{
    return mark(pa, is_device_granule(pa) && *device_granule_state(pa) == state);
}

/* The first entry needs no such test, since `call_is_blocked` has seen to it. */
bool version_has_room(const struct rtt_cursor *next, unsigned count)
{
    return count < current.budget && !entry_is_marked(next->ipa, 1, next->level);
}

uint64_t version_admit(const struct rtt_cursor *first, unsigned count)
{
    current.marks.base = first->ipa;
    current.marks.top = first->ipa + count * rtt_entry_size(first->level);
    current.marks.level = first->level;
    const struct rtt_entry entry = rtt_read(first);
    if (entry.hipas == HIPAS_TABLE) /* It is about to be destroyed or folded. */
        mark_granule(entry.pa, GRANULE_RTT);
    return operation_pauses(count) ? RMI_INCOMPLETE : RMI_SUCCESS;
}

static bool walk_is_blocked(uint64_t ipa, int64_t level)
{
    return entry_is_marked(ipa, 1, level);
}

/* The walk to a table, and each of its entries. */
static bool table_is_blocked(uint64_t ipa, uint64_t level)
{
    return level <= RTT_PAGE_LEVEL &&
           entry_is_marked(ipa, rtt_entry_size((int)level - 1), (int64_t)level);
}

static bool roots_are_blocked(uint64_t rd_pa)
{
    const struct granule *rd = granule_in_state(rd_pa, GRANULE_RD);
    return rd && entry_is_marked(0, UINT64_MAX, realm_of(rd)->tree.root_level);
}

static bool owner_is_blocked(uint64_t rec_pa)
{
    const struct granule *rec = granule_in_state(rec_pa, GRANULE_REC);
    return rec && granule_is_marked(granule_address(rec_of(rec)->rd));
}

/* Commands that are not here meet each of their granules through `mark_granule`. */
bool call_is_blocked(const uint64_t *x)
{
    switch (FUNCTION_ID(x[0])) {
    case RMI_REALM_ACTIVATE:
    case RMI_REC_CREATE:
    case RMI_PDEV_COMMUNICATE:
    case RMI_PDEV_SET_PUBKEY:
    case RMI_PDEV_ABORT:
    case RMI_PDEV_STOP:
    case RMI_PDEV_GET_STATE:
    case RMI_VDEV_GET_STATE:
        return granule_is_marked(x[1]);
    case RMI_REALM_DESTROY:
        return roots_are_blocked(x[1]);
    case RMI_REC_DESTROY:
        return owner_is_blocked(x[1]);
    case RMI_REC_ENTER:
        return granule_is_marked(x[1]) || owner_is_blocked(x[1]);
    case RMI_PSCI_COMPLETE:
    case RMI_PDEV_STREAM_DISCONNECT:
    case RMI_PDEV_STREAM_KEY_REFRESH:
    case RMI_PDEV_STREAM_KEY_PURGE:
    case RMI_PDEV_STREAM_COMPLETE:
    case RMI_VDEV_COMPLETE:
        return granule_is_marked(x[1]) || granule_is_marked(x[2]);
    case RMI_VDEV_CREATE:
    case RMI_VDEV_DESTROY:
    case RMI_VDEV_LOCK:
    case RMI_VDEV_START:
    case RMI_VDEV_UNLOCK:
    case RMI_VDEV_GET_INTERFACE_REPORT:
    case RMI_VDEV_GET_MEASUREMENTS:
    case RMI_VDEV_COMMUNICATE:
    case RMI_VDEV_ABORT:
        return granule_is_marked(x[1]) || granule_is_marked(x[2]) || granule_is_marked(x[3]);
    case RMI_RTT_DEV_MAP:
        return granule_is_marked(x[1]) || granule_is_marked(x[2]) ||
               walk_is_blocked(x[3], RTT_PAGE_LEVEL);
    case RMI_RTT_CREATE:
        return granule_is_marked(x[1]) || walk_is_blocked(x[3], (int64_t)(x[4] - 1));
    case RMI_RTT_DESTROY:
    case RMI_RTT_FOLD:
        return granule_is_marked(x[1]) || table_is_blocked(x[2], x[3]);
    case RMI_RTT_READ_ENTRY:
        return granule_is_marked(x[1]) || walk_is_blocked(x[2], (int64_t)x[3]);
    case RMI_RTT_SET_RIPAS:
    case RMI_RTT_DEV_VALIDATE:
    case RMI_RTT_DATA_MAP_INIT:
        return granule_is_marked(x[1]) || walk_is_blocked(x[3], RTT_PAGE_LEVEL);
    case RMI_RTT_INIT_RIPAS:
    case RMI_RTT_DATA_MAP:
    case RMI_RTT_DATA_UNMAP:
    case RMI_RTT_DEV_UNMAP:
    case RMI_RTT_UNPROT_MAP:
    case RMI_RTT_UNPROT_UNMAP:
        return granule_is_marked(x[1]) || walk_is_blocked(x[2], RTT_PAGE_LEVEL);
    default:
        return false;
    }
}
