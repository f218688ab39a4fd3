/* CCA with no extension. */
#include "rmm/design.h"
#include "rmm/rsi.h"

bool design_read_entry(uint64_t run_pa, uint64_t entry[ENTRY_WORDS])
{
    return read_host_buffer(run_pa, entry, ENTRY_WORDS * sizeof *entry);
}

bool design_write_exit(uint64_t run_pa, const uint64_t exit[EXIT_WORDS])
{
    return write_exit(run_pa, exit);
}

void design_enter(struct rec *rec)
{
    (void)rec;
}

enum destination design_handle_call(struct rec *rec, uint64_t *exit)
{
    return rsi_handle_call(rec, exit);
}
