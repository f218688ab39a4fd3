/* Commands that create and destroy a REC. */
#include <string.h>

#include "rmm/processor.h"
#include "rmm/realm.h"
#include "rmm/rec.h"
#include "rmm/rmi.h"

enum { MAX_RECS = (1 << MAX_RECS_ORDER) - 1 };

uint64_t rmi_rec_aux_count(uint64_t rd_pa, uint64_t *count)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return RMI_ERROR_INPUT;
    granule_unlock(rd);
    *count = REC_AUX_GRANULES;
    return RMI_SUCCESS;
}

static void release_aux(const uint64_t *aux_pa, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        granule_retire(granule_lock(aux_pa[i], GRANULE_REC_AUX));
}

/*
 * aux_align, aux_state, aux_alias. Taken one at a time with no other lock held, they need no
 * sorting, and a granule that is named again is by then in the wrong state.
 */
static bool take_aux(const uint64_t *aux_pa)
{
    for (unsigned i = 0; i < REC_AUX_GRANULES; i++) {
        struct granule *aux = granule_claim(aux_pa[i], GRANULE_DELEGATED);
        if (!aux) {
            release_aux(aux_pa, i);
            return false;
        }
        aux->state = GRANULE_REC_AUX;
        granule_unlock(aux);
    }
    return true;
}

static uint64_t add_rec(struct granule *rd, struct granule *granule, const uint64_t *params)
{
    struct realm *realm = realm_of(rd);
    if (realm->state != REALM_NEW || rd->references >= MAX_RECS) /* realm_state */
        return RMI_ERROR_REALM;
    if (params[REC_PARAMS_MPIDR] != mpidr_of(realm->next_rec_index)) /* mpidr_index */
        return RMI_ERROR_INPUT;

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
    memcpy(rec->aux_pa, &params[REC_PARAMS_AUX], sizeof rec->aux_pa);
    memcpy(rec->context.x, &params[REC_PARAMS_GPRS], REC_PARAMS_GPR_COUNT * sizeof *params);
    if (rec->runnable) /* Any other starts where the Realm says, through CPU_ON. */
        measure_rec(&realm->measurements, params);

    granule->state = GRANULE_REC;
    realm->next_rec_index++;
    rd->references++;
    return RMI_SUCCESS;
}

uint64_t rmi_rec_create(uint64_t rd_pa, uint64_t rec_pa, uint64_t params_pa)
{
    uint64_t params[REC_PARAMS_WORDS];
    if (!read_host_buffer(params_pa, params, sizeof params))
        return RMI_ERROR_INPUT;
    if (params[REC_PARAMS_NUM_AUX] != REC_AUX_GRANULES) /* num_aux */
        return RMI_ERROR_INPUT;
    if (!take_aux(&params[REC_PARAMS_AUX]))
        return RMI_ERROR_INPUT;

    struct claim claims[] = {{.pa = rd_pa, .state = GRANULE_RD},
                             {.pa = rec_pa, .state = GRANULE_DELEGATED}};
    uint64_t status = RMI_ERROR_INPUT;
    if (granule_claim_all(claims, 2)) {
        status = add_rec(claims[0].granule, claims[1].granule, params);
        granule_unlock_all(claims, 2);
    }
    if (status != RMI_SUCCESS)
        release_aux(&params[REC_PARAMS_AUX], REC_AUX_GRANULES);
    return status;
}

uint64_t rmi_rec_destroy(uint64_t rec_pa)
{
    struct granule *granule = granule_claim(rec_pa, GRANULE_REC);
    if (!granule)
        return RMI_ERROR_INPUT;
    if (rec_is_running(granule)) {
        granule_unlock(granule);
        return RMI_ERROR_REC;
    }

    const struct rec *rec = rec_of(granule);
    struct granule *rd = rec->rd;
    release_aux(rec->aux_pa, REC_AUX_GRANULES);
    granule_retire(granule);
    /* Last, so that the Realm outlives its REC. Locking the RD here would break the lock order. */
    rd->references--;
    return RMI_SUCCESS;
}
