/* Handles, and the commands that continue and cancel an operation. */
#include "rmm2/operation.h"

#include "rmm2/commands.h"

enum { BUDGET_GROWTH = 8 };

struct lock host_lock;
struct operation current;
static struct operation operations[HANDLES];

struct operation *operation_named(uint64_t handle)
{
    return handle < HANDLES && operations[handle].is_pending ? &operations[handle] : NULL;
}

const uint64_t *operation_input(uint64_t pa)
{
    if (!current.has_input)
        current.has_input = read_host_buffer(pa, current.input, sizeof current.input);
    return current.has_input ? current.input : NULL;
}

bool operation_pauses(unsigned count)
{
    return count == current.budget && !current.stops;
}

bool operation_transfers(struct need need)
{
    current.need = need;
    return operation_next_call(&current) != NEXT_CONTINUE;
}

bool operation_can_wait(void)
{
    for (uint64_t handle = 0; handle < HANDLES; handle++)
        if (!operation_named(handle))
            return true;
    return false;
}

bool owner_is_in_transfer(uint64_t owner)
{
    for (uint64_t handle = 0; handle < HANDLES; handle++)
        if (operation_named(handle) && operations[handle].need.owner == owner)
            return true;
    return false;
}

enum next_call operation_next_call(const struct operation *operation)
{
    unsigned donated = donated_to(operation->need.owner);
    if (donated == operation->need.count)
        return NEXT_CONTINUE;
    return donated < operation->need.count ? NEXT_DONATE : NEXT_RECLAIM;
}

/* Only the creation of an object: the RMM itself has no way back to its initial state. */
static bool may_cancel(const struct operation *operation)
{
    return operation->need.count != 0 && !operation->need.undelegated;
}

uint64_t operation_report(const struct operation *operation, uint64_t *out)
{
    const struct need *need = &operation->need;
    enum next_call next = operation_next_call(operation);
    if (next == NEXT_DONATE)
        out[2] = (need->count - donated_to(need->owner)) << REQUEST_COUNT_SHIFT |
                 (need->contiguous ? REQUEST_CONTIGUOUS : 0) |
                 (need->undelegated ? REQUEST_UNDELEGATED : 0);
    return RMI_INCOMPLETE | next | (may_cancel(operation) ? MAY_CANCEL : 0);
}

static uint64_t keep_pending(uint64_t handle, uint64_t *out)
{
    operations[handle].is_pending = true;
    out[1] = handle;
    return operation_report(&operations[handle], out);
}

uint64_t operation_suspend(uint64_t *out)
{
    out[2] = 0; /* RTT_DESTROY has put its `top` here. */
    for (uint64_t handle = 0; handle < HANDLES; handle++) {
        if (!operations[handle].is_pending) {
            operations[handle] = current;
            return keep_pending(handle, out);
        }
    }
    return RMI_BLOCKED;
}

static void abandon(struct operation *operation, uint64_t failure)
{
    operation->failure = failure;
    operation->need.count = 0;
}

uint64_t rmi_op_continue(uint64_t handle, uint64_t flags, uint64_t *out)
{
    struct operation *operation = operation_named(handle);
    if (!operation) /* complete */
        return RMI_ERROR_INPUT;
    if (operation_next_call(operation) != NEXT_CONTINUE)
        return keep_pending(handle, out);

    /* Its own marks are not to block it, and it makes them afresh. */
    operation->is_pending = false;
    if (operation->failure)
        return operation->failure;
    current = *operation;
    current.marks = (struct marks){0};
    current.stops = flags & CONTINUE_STOP;
    if (!current.stops)
        current.budget *= BUDGET_GROWTH;

    /* What it has not marked, such as its Realm's state, may have changed so that it now fails. */
    uint64_t status = run_command(current.x, out);
    if (status == RMI_INCOMPLETE)
        *operation = current;
    else if (status != RMI_SUCCESS && may_cancel(operation))
        abandon(operation, status == RMI_BLOCKED ? RMI_ERROR_INPUT : status); /* It cannot retry. */
    else
        return status;
    return keep_pending(handle, out);
}

uint64_t rmi_op_cancel(uint64_t handle, uint64_t *out)
{
    struct operation *operation = operation_named(handle);
    if (!operation || !may_cancel(operation)) /* complete, can_cancel */
        return RMI_ERROR_INPUT;
    abandon(operation, RMI_ERROR_INPUT);
    return operation_report(operation, out);
}
