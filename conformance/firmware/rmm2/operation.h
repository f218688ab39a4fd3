/*
 * Stateful operations. A command has no state machine: it checks its arguments, which marks the
 * granules and entries that it would change, and then asks whether it must wait. If so it returns
 * RMI_INCOMPLETE with nothing changed, and its arguments and marks are kept under a handle. What is
 * marked is in an intermediate state. OP_CONTINUE runs the command again from its start.
 *
 * All of this, and the state of every granule, is guarded by `host_lock`, which comes before the
 * locks of rmm/granule.h. Every command holds it, except REC_ENTER while its Realm runs, so those
 * other locks only keep running Realms away from a table or an RD.
 */
#ifndef RMM2_OPERATION_H
#define RMM2_OPERATION_H

#include "rmm/rtt.h"
#include "rmm2/choices.h"
#include "rmm2/devices/machine.h"
#include "rmm2/interface.h"

enum { PAGE_WORDS = GRANULE_SIZE / sizeof(uint64_t) };

/* No granule has these addresses. */
enum { NO_OWNER = 1, OWNER_RMM, OWNER_SMMU, OWNER_FIRST_STREAM_TABLE };

/* The donated granules that an object is to have. */
struct need {
    uint64_t owner; /* the object's address */
    unsigned count;
    bool contiguous, undelegated;
};

struct marks {
    bool granules[MEMORY_GRANULES + DEVICE_GRANULES];
    /* Entries of one table, in the Realm that x1 names. */
    uint64_t base, top;
    int level;
};

struct operation {
    bool is_pending;
    uint64_t x[7];
    /* The one page of the Host's that the command reads, as it was at the first call. */
    uint64_t input[PAGE_WORDS];
    bool has_input;
    struct marks marks;
    /*
     * A command waits if it has chosen this many granules or entries, and chooses no more. Each
     * OP_CONTINUE raises it, or else `stops`: then the command changes those that it had chosen.
     */
    unsigned budget;
    bool stops;
    struct need need;
    uint64_t failure; /* to report once all has been reclaimed */
};

extern struct lock host_lock;

/* The call that holds `host_lock`. */
extern struct operation current;

/* operation.c */

/* NULL unless the handle is that of a pending operation. */
struct operation *operation_named(uint64_t handle);

/* Gives `current` a handle. The result is what the Host is told. */
uint64_t operation_suspend(uint64_t *out);
uint64_t operation_report(const struct operation *operation, uint64_t *out);
enum next_call operation_next_call(const struct operation *operation);

/* NULL if the page is unaligned, out of bounds or not Non-secure. */
const uint64_t *operation_input(uint64_t pa);

/* Whether the command must wait, having chosen `count` granules or entries. */
bool operation_pauses(unsigned count);

/* Whether it must wait for the Host to donate or reclaim. */
bool operation_transfers(struct need need);

/* Whether there is a handle for it. If not, the Host is told RMI_BLOCKED for RMI_INCOMPLETE. */
bool operation_can_wait(void);

/* Whether another operation is creating or destroying what has that `need.owner`. */
bool owner_is_in_transfer(uint64_t owner);

/* marks.c */

/* These ask about pending operations, and take any address. */
bool granule_is_marked(uint64_t pa);
bool granule_is_being_mapped(uint64_t pa); /* by RTT_DEV_MAP */

/* Neither locks nor marks it. NULL if unaligned, out of bounds or in another state. */
struct granule *granule_in_state(uint64_t pa, enum granule_state state);

/* Marks a granule that is in `state`, and that neither this call nor an operation has marked. */
uint64_t mark_granule(uint64_t pa, enum granule_state state);
uint64_t mark_device_granule(uint64_t pa, enum granule_state state);

/* Whether what a new call would access is in an intermediate state. */
bool call_is_blocked(const uint64_t *x);

/* donation.c */

unsigned donated_to(uint64_t owner);
uint64_t first_donated_to(uint64_t owner); /* the lowest address */

#endif
