/*
 * The Realm's commands. Each takes its arguments from the REC's registers.
 * Comments in their bodies name the failure conditions as the compliance suite does.
 */
#ifndef RMM_RSI_H
#define RMM_RSI_H

#include "rmm/rec.h"

/* rsi.c */
enum destination rsi_handle_call(struct rec *rec, uint64_t *exit);
/* Gives the Realm the results of the IPA_STATE_SET behind the last exit, if there was one. */
void rsi_complete_call(struct rec *rec, const uint64_t *entry);

/* rsi_measurement.c */
enum destination rsi_measurement_read(struct rec *rec);
enum destination rsi_measurement_extend(struct rec *rec);

/* rsi_buffer.c */
enum destination rsi_realm_config(struct rec *rec, uint64_t *exit);
enum destination rsi_token_init(struct rec *rec);
enum destination rsi_token_continue(struct rec *rec, uint64_t *exit);
enum destination rsi_host_call(struct rec *rec, uint64_t *exit);
/* Delivers the reply to a pending HOST_CALL, if there is one. That can cause another exit. */
enum destination rsi_complete_host_call(struct rec *rec, const uint64_t *entry, uint64_t *exit);

/* Ends the Realm's call. A call may change x0..x3, and preserves the rest. */
static inline enum destination answer(struct rec *rec, uint64_t status, uint64_t x1, uint64_t x2)
{
    rec->context.x[0] = status;
    rec->context.x[1] = x1;
    rec->context.x[2] = x2;
    rec->context.x[3] = 0;
    rec->context.pc += INSTRUCTION_SIZE;
    return TO_REALM;
}

#endif
