#include "rmm/rmm.h"

#include <string.h>

#include "rmm/design.h"

enum { RESULT_REGISTERS = 17 };

void rmm_handle_call(uint64_t x[GENERAL_REGISTERS])
{
    uint64_t out[RESULT_REGISTERS] = {0};
    out[0] = design_host_call(x, out);
    memcpy(x, out, sizeof out);
}
