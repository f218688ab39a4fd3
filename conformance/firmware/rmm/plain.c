/* CCA with no extension. */
#include "rmm/design.h"
#include "rmm/rmi.h"
#include "rmm/rsi.h"

#define REPLACEABLE __attribute__((weak))

REPLACEABLE uint64_t design_host_call(const uint64_t *x, uint64_t *out)
{
    return rmi_dispatch(x, out);
}

REPLACEABLE bool design_read_entry(uint64_t run_pa, uint64_t entry[ENTRY_WORDS])
{
    return read_host_buffer(run_pa, entry, ENTRY_WORDS * sizeof *entry);
}

REPLACEABLE bool design_write_exit(uint64_t run_pa, const uint64_t exit[EXIT_WORDS])
{
    return write_exit(run_pa, exit);
}

REPLACEABLE void design_enter(struct rec *rec)
{
    (void)rec;
}

REPLACEABLE enum destination design_handle_call(struct rec *rec, uint64_t *exit)
{
    return rsi_handle_call(rec, exit);
}
