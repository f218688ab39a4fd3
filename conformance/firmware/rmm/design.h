/* Where an extension of CCA takes part. Whichever of these it does not define is plain.c's. */
#ifndef RMM_DESIGN_H
#define RMM_DESIGN_H

#include "rmm/rec.h"

/* An SMC from the Host. Returns the status, and leaves any results in out[1] to out[4]. */
uint64_t design_host_call(const uint64_t *x, uint64_t *out);

/* The two halves of the Host's run page. False if the page cannot be used. */
bool design_read_entry(uint64_t run_pa, uint64_t entry[ENTRY_WORDS]);
bool design_write_exit(uint64_t run_pa, const uint64_t exit[EXIT_WORDS]);

/* The Host's entry has been accepted, and the Realm is about to run. */
void design_enter(struct rec *rec);

/* An SMC from the Realm. */
enum destination design_handle_call(struct rec *rec, uint64_t *exit);

/* How plain CCA writes an exit, for an extension to build on. */
static inline bool write_exit(uint64_t run_pa, const uint64_t exit[EXIT_WORDS])
{
    uint64_t exit_pa = run_pa + ENTRY_WORDS * sizeof *exit;
    return platform_write(PAS_NS, exit_pa, exit, EXIT_WORDS * sizeof *exit);
}

#endif
