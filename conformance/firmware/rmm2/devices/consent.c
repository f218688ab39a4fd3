#include "rmm2/devices/consent.h"

#include "rmm/rsi.h"
#include "rmm2/devices/commands.h"
#include "rmm2/realms.h"

/* The conditions that need no VDEV. */
static bool arguments_are_valid(const struct rec *rec)
{
    const uint64_t *x = rec->context.x;
    switch (FUNCTION_ID(x[0])) {
    case RSI_VDEV_GET_INFO: /* addr_align, addr_bound */
        return x[2] % (INFO_WORDS * sizeof *x) == 0 && rtt_is_protected(&rec->tree, x[2]);
    case RSI_VDEV_VALIDATE_MAPPING: /* ipa_base_align, ipa_top_align, pa_align, size_valid, rgn_bound */
        return (x[2] | x[3] | x[4]) % GRANULE_SIZE == 0 && x[2] < x[3] &&
               x[3] <= rtt_protected_size(&rec->tree);
    case RSI_VDEV_DMA_ENABLE: /* non_ats_plane: there is only plane 0. */
        return x[3] == 0;
    default:
        return true;
    }
}

enum destination device_call_begin(struct rec *rec, uint64_t *exit)
{
    if (!realm2_of(rec->rd)->allows_devices) /* da_en */
        return answer(rec, RSI_ERROR_STATE, 0, 0);
    if (!arguments_are_valid(rec))
        return answer(rec, RSI_ERROR_INPUT, 0, 0);
    device_call_of(rec)->stage = CALL_AWAITS_VDEV;
    exit[EXIT_REASON] = EXIT_VDEV_REQUEST;
    exit[EXIT_VDEV_ID] = rec->context.x[1];
    return TO_HOST;
}

/* NULL unless the granule is the VDEV that the REC's call names. */
static struct vdev *requested_vdev(const struct rec *rec, uint64_t vdev_pa)
{
    struct vdev *vdev = vdev_at(vdev_pa);
    bool fits = vdev && vdev->rd_pa == granule_address(rec->rd) && vdev->id == rec->context.x[1];
    return fits ? vdev : NULL;
}

uint64_t rmi_vdev_complete(uint64_t rec_pa, uint64_t vdev_pa)
{
    const struct granule *granule = granule_in_state(rec_pa, GRANULE_REC);
    if (!granule || rec_is_running(granule))
        return RMI_ERROR_INPUT;
    struct device_call *call = device_call_of(rec_of(granule));
    const struct vdev *vdev = requested_vdev(rec_of(granule), vdev_pa);
    if (call->stage != CALL_AWAITS_VDEV || !vdev) /* pending, owner, vdev_id */
        return RMI_ERROR_INPUT;
    if (vdev->channel != CHANNEL_IDLE) /* comm_state */
        return RMI_ERROR_DEVICE;
    *call = (struct device_call){.stage = CALL_HAS_VDEV, .vdev_pa = vdev_pa};
    return RMI_SUCCESS;
}

/* The digests stay zero, since a message of one word carries no evidence. */
static enum destination get_info(struct rec *rec, const struct vdev *vdev, uint64_t *exit)
{
    static const uint64_t states[] = {
        [VDEV_NEW] = RSI_VDEV_UNLOCKED,  [VDEV_UNLOCKED] = RSI_VDEV_UNLOCKED,
        [VDEV_LOCKED] = RSI_VDEV_LOCKED, [VDEV_STARTED] = RSI_VDEV_STARTED,
        [VDEV_ERROR] = RSI_VDEV_ERROR,
    };
    const struct pdev *pdev = pdev_at(vdev->pdev_pa);
    const uint64_t info[INFO_WORDS] = {
        [INFO_IDENTITY_INDEX] = pdev->identity_index,
        [INFO_HASH] = pdev->hash,
        [INFO_LOCK_NONCE] = vdev->nonces.lock,
        [INFO_MEASUREMENT_NONCE] = vdev->nonces.measurement,
        [INFO_REPORT_NONCE] = vdev->nonces.report,
        [INFO_STATE] = states[vdev->state],
    };
    struct buffer buffer = open_buffer(rec, rec->context.x[2], exit); /* addr_empty */
    if (!buffer.words)
        return buffer.next;
    memcpy(buffer.words, info, sizeof info);
    close_buffer(buffer);
    return answer(rec, RSI_SUCCESS, 0, 0);
}

/* attest_info */
static bool nonces_are_current(const struct vdev *vdev, const uint64_t given[3])
{
    return given[0] == vdev->nonces.lock && given[1] == vdev->nonces.measurement &&
           given[2] == vdev->nonces.report;
}

static enum destination request_validation(struct rec *rec, uint64_t vdev_pa, uint64_t *exit)
{
    const uint64_t *x = rec->context.x;
    const struct vdev *vdev = vdev_at(vdev_pa);
    if (vdev->state != VDEV_LOCKED && vdev->state != VDEV_STARTED) /* state */
        return answer(rec, RSI_ERROR_INPUT, 0, 0);
    if (!nonces_are_current(vdev, &x[6]))
        return answer(rec, RSI_ERROR_DEVICE, 0, 0);

    *device_call_of(rec) = (struct device_call){
        .stage = CALL_AWAITS_VALIDATION,
        .vdev_pa = vdev_pa,
        .validation = {.next = x[2], .top = x[3], .pa = x[4], .flags = x[5], .lock_nonce = x[6]},
    };
    exit[EXIT_REASON] = EXIT_DEV_MEM_MAP;
    exit[EXIT_VDEV_ID] = x[1];
    exit[EXIT_DEV_MEM_BASE] = x[2];
    exit[EXIT_DEV_MEM_TOP] = x[3];
    exit[EXIT_DEV_MEM_PA] = x[4];
    return TO_HOST;
}

static enum destination enable_dma(struct rec *rec, struct vdev *vdev)
{
    if (!nonces_are_current(vdev, &rec->context.x[4]) || vdev->state != VDEV_STARTED) /* vdev_state */
        return answer(rec, RSI_ERROR_DEVICE, 0, 0);
    /* Beyond the draft: an UNLOCK that has begun will not switch DMA off a second time. */
    if (!vdev_keeps_its_lock(vdev))
        return answer(rec, RSI_ERROR_DEVICE, 0, 0);
    vdev_set_dma(vdev, true);
    return answer(rec, RSI_SUCCESS, 0, 0);
}

enum destination device_call_resume(struct rec *rec, const uint64_t *entry, uint64_t *exit)
{
    const struct device_call call = *device_call_of(rec);
    *device_call_of(rec) = (struct device_call){0};
    if (call.stage == CALL_NONE)
        return TO_REALM;
    if (call.stage == CALL_AWAITS_VALIDATION) {
        bool rejected = entry[ENTRY_FLAGS] & ENTRY_FLAG_REJECT_DEV_MEM &&
                        call.validation.next != call.validation.top;
        return answer(rec, RSI_SUCCESS, call.validation.next, rejected ? RSI_REJECT : RSI_ACCEPT);
    }

    /* Checked again, since the Host can give the granule to another Realm after VDEV_COMPLETE. */
    struct vdev *vdev = call.stage == CALL_HAS_VDEV ? requested_vdev(rec, call.vdev_pa) : NULL;
    if (!vdev) /* vdev_id */
        return answer(rec, RSI_ERROR_INPUT, 0, 0);
    switch (FUNCTION_ID(rec->context.x[0])) {
    case RSI_VDEV_GET_INFO:
        return get_info(rec, vdev, exit);
    case RSI_VDEV_VALIDATE_MAPPING:
        return request_validation(rec, call.vdev_pa, exit);
    case RSI_VDEV_DMA_ENABLE:
        return enable_dma(rec, vdev);
    default:
        vdev_set_dma(vdev, false);
        return answer(rec, RSI_SUCCESS, 0, 0);
    }
}
