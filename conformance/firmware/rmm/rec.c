/* How a REC is made from the Host's parameters. */
#include "rmm/rec.h"

#include <string.h>

#include "rmm/processor.h"
#include "rmm/realm.h"

enum { MAX_RECS = (1 << MAX_RECS_ORDER) - 1 };

uint64_t rec_check_creation(const struct granule *rd, const uint64_t *params)
{
    const struct realm *realm = realm_of(rd);
    if (realm->state != REALM_NEW || rd->references >= MAX_RECS) /* realm_state */
        return RMI_ERROR_REALM;
    if (params[REC_PARAMS_MPIDR] != mpidr_of(realm->next_rec_index)) /* mpidr_index */
        return RMI_ERROR_INPUT;
    return RMI_SUCCESS;
}

void rec_initialize(struct granule *rd, struct granule *granule, const uint64_t *params)
{
    struct realm *realm = realm_of(rd);
    struct rec *rec = rec_of(granule);
    *rec = (struct rec){
        .rd = rd,
        .tree = realm->tree,
        .mpidr = params[REC_PARAMS_MPIDR],
        .runnable = params[REC_PARAMS_FLAGS] & REC_FLAG_RUNNABLE,
        .context.vttbr = rtt_vttbr(&realm->tree),
        .context.vtcr = rtt_vtcr(&realm->tree),
    };
    processor_reset(rec, params[REC_PARAMS_PC]);
    memcpy(rec->context.x, &params[REC_PARAMS_GPRS], REC_PARAMS_GPR_COUNT * sizeof *params);
    if (rec->runnable) /* Any other starts where the Realm says, through CPU_ON. */
        measure_rec(&realm->measurements, params);

    granule->state = GRANULE_REC;
    realm->next_rec_index++;
    rd->references++;
}
