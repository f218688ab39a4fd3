#include "rmm/abort.h"

#include "rmm/processor.h"
#include "rmm/syndrome.h"

/* The syndrome fields that the Host sees of any abort, and of one that it may emulate. */
#define SHOWN_ALWAYS                                                                               \
    (ESR_CLASS | ESR_ERROR_TYPE | ESR_FAR_NOT_VALID | ESR_EXTERNAL_TYPE | ESR_STATUS)
#define SHOWN_FOR_EMULATION                                                                        \
    (SHOWN_ALWAYS | ESR_ACCESS_VALID | ESR_ACCESS_SIZE | ESR_WIDE_REGISTER | ESR_WRITE)

static void inject_abort(struct realm_context *context, struct trap trap, uint64_t cause)
{
    context->far_el1 = trap.far;
    processor_take_exception(context, (trap.esr & ESR_CLASS) | ESR_SAME_LEVEL | cause);
}

static void inject_external_abort(struct realm_context *context, struct trap trap)
{
    inject_abort(context, trap, ESR_EXTERNAL_TYPE | STATUS_EXTERNAL);
}

static bool is_external(uint64_t esr)
{
    uint64_t status = esr & ESR_STATUS;
    return status == STATUS_EXTERNAL ||
           (status >= STATUS_EXTERNAL_WALK_FIRST && status <= STATUS_EXTERNAL_WALK_LAST);
}

/* Whether the access can only be the Realm's own mistake, which the Host has no part in. */
static bool is_realm_error(const struct rtt_tree *tree, uint64_t ipa, bool fetch)
{
    if (!rtt_is_protected(tree, ipa))
        return fetch;

    /* The running REC keeps the Realm alive, so the walk needs no RD lock. */
    struct rtt_cursor leaf = rtt_walk(tree, ipa, RTT_PAGE_LEVEL);
    enum ripas ripas = rtt_read(&leaf).ripas;
    granule_unlock(leaf.table);
    return ripas == RIPAS_EMPTY || (ripas == RIPAS_DEV && fetch);
}

static uint64_t access_mask(uint64_t esr)
{
    return UINT64_MAX >> (64 - esr_access_bits(esr));
}

static void describe_access(const struct realm_context *context, struct trap trap, uint64_t *exit)
{
    exit[EXIT_ESR] = trap.esr & SHOWN_FOR_EMULATION;
    exit[EXIT_FAR] = trap.far % GRANULE_SIZE; /* The rest would reveal a virtual address. */
    if (trap.esr & ESR_WRITE && esr_register(trap.esr) != ZERO_REGISTER)
        exit[EXIT_GPRS] = context->x[esr_register(trap.esr)] & access_mask(trap.esr);
}

enum destination abort_handle(struct rec *rec, struct trap trap, uint64_t *exit)
{
    uint64_t ipa = trap.hpfar >> 4 << 12;
    bool fetch = esr_class(trap.esr) == ESR_CLASS_INSTRUCTION_ABORT;
    if (!is_external(trap.esr) && ipa >= rtt_ipa_size(&rec->tree)) {
        inject_abort(&rec->context, trap, STATUS_ADDRESS_SIZE);
        return TO_REALM;
    }
    if (!is_external(trap.esr) && is_realm_error(&rec->tree, ipa, fetch)) {
        inject_external_abort(&rec->context, trap);
        return TO_REALM;
    }

    exit[EXIT_REASON] = EXIT_SYNC;
    exit[EXIT_ESR] = trap.esr & SHOWN_ALWAYS;
    if (is_external(trap.esr)) { /* A memory error, for which HPFAR is not valid. */
        if ((trap.esr & ESR_ERROR_TYPE) == ERROR_TYPE_RECOVERABLE)
            inject_external_abort(&rec->context, trap);
        return TO_HOST;
    }

    /* At a protected address, emulation would let the Host choose what the Realm reads. */
    bool unprotected = !rtt_is_protected(&rec->tree, ipa);
    rec->abort = (struct pending_abort){
        .may_inject = unprotected,
        .may_emulate = unprotected && trap.esr & ESR_ACCESS_VALID,
        .trap = trap,
    };
    exit[EXIT_HPFAR] = trap.hpfar;
    if (rec->abort.may_emulate)
        describe_access(&rec->context, trap, exit);
    else if (unprotected)
        exit[EXIT_ESR] |= trap.esr & ESR_LONG_INSTRUCTION;
    return TO_HOST;
}

enum destination abort_report_absent_page(uint64_t ipa, int level, uint64_t *exit)
{
    exit[EXIT_REASON] = EXIT_SYNC;
    exit[EXIT_ESR] = (uint64_t)ESR_CLASS_DATA_ABORT << 26 | (uint64_t)(STATUS_TRANSLATION + level);
    exit[EXIT_HPFAR] = ipa >> 12 << 4;
    return TO_HOST;
}

static void finish_emulated_access(struct realm_context *context, uint64_t esr, uint64_t value)
{
    context->pc += INSTRUCTION_SIZE;
    if (esr & ESR_WRITE || esr_register(esr) == ZERO_REGISTER)
        return;

    value &= access_mask(esr);
    if (esr & ESR_SIGN_EXTEND && value >> (esr_access_bits(esr) - 1))
        value |= ~access_mask(esr) & (esr & ESR_WIDE_REGISTER ? UINT64_MAX : UINT32_MAX);
    context->x[esr_register(esr)] = value;
}

void abort_complete(struct rec *rec, const uint64_t *entry)
{
    if (entry[ENTRY_FLAGS] & ENTRY_FLAG_INJECT_ABORT && rec->abort.may_inject)
        inject_external_abort(&rec->context, rec->abort.trap);
    else if (entry[ENTRY_FLAGS] & ENTRY_FLAG_EMULATED_MMIO)
        finish_emulated_access(&rec->context, rec->abort.trap.esr, entry[ENTRY_GPRS]);
    rec->abort = (struct pending_abort){0};
}
