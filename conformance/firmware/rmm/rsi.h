/*
 * The Realm's commands. Each takes its arguments from the REC's registers.
 * Comments in their bodies name the failure conditions as the compliance suite does.
 */
#ifndef RMM_RSI_H
#define RMM_RSI_H

#include <string.h>

#include "rmm/rec.h"

/* Each version has its own. */
enum destination rsi_handle_call(struct rec *rec, uint64_t *exit);

/* rsi.c */
enum destination rsi_handle_common_call(struct rec *rec, uint64_t *exit);
/* Gives the Realm the results of the IPA_STATE_SET behind the last exit, if there was one. */
void rsi_complete_call(struct rec *rec, const uint64_t *entry);

/* rsi_measurement.c */
enum destination rsi_measurement_read(struct rec *rec);
enum destination rsi_measurement_extend(struct rec *rec);

/* rsi_buffer.c */
struct buffer {
    uint64_t *words;       /* NULL if the Realm has no RAM there */
    struct granule *table; /* with `words`: locked, so that the Host cannot take the page away */
    enum destination next; /* without: where the failure leads */
};

struct buffer open_buffer(struct rec *rec, uint64_t ipa, uint64_t *exit);
void close_buffer(struct buffer buffer);
enum destination rsi_realm_config(struct rec *rec, uint64_t *exit);
enum destination rsi_token_init(struct rec *rec);
enum destination rsi_token_continue(struct rec *rec, uint64_t *exit);
enum destination rsi_host_call(struct rec *rec, uint64_t *exit);
/* Delivers the reply to a pending HOST_CALL, if there is one. That can cause another exit. */
enum destination rsi_complete_host_call(struct rec *rec, const uint64_t *entry, uint64_t *exit);

/* Ends a call that is no RSI's, which preserves the registers from x4 on. */
static inline enum destination answer_plainly(struct rec *rec, uint64_t status)
{
    rec->context.x[0] = status;
    memset(&rec->context.x[1], 0, 3 * sizeof *rec->context.x);
    rec->context.pc += INSTRUCTION_SIZE;
    return TO_REALM;
}

/* Ends an RSI call. Up to x16, a register without a result is zero. */
static inline enum destination answer(struct rec *rec, uint64_t status, uint64_t x1, uint64_t x2)
{
    answer_plainly(rec, status);
    const uint64_t results[16] = {x1, x2};
    memcpy(&rec->context.x[1], results, sizeof results);
    return TO_REALM;
}

#endif
