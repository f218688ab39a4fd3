/* The scan of a compiled program (4.2). */
#include "nanozone/runtime/runtime.h"
#include "safeguards.h"

/* The register fields of a system register's move, and of a store. */
#define ONE_REGISTER UINT32_C(0x1f)
#define TWO_REGISTERS UINT32_C(0x3ff)

static uint32_t rewritten(uint32_t instruction)
{
    uint32_t move = instruction & ~ONE_REGISTER, store = instruction & ~TWO_REGISTERS;
    if ((SAFEGUARD(scan_overlay_writes) && move == A64_MSR_POR) ||
        (SAFEGUARD(scan_switch_requests) && (move == A64_MRS_RNDR || move == A64_MRS_RNDRRS)))
        return A64_NOP;
    if ((SAFEGUARD(scan_gcsstr) && store == A64_GCSSTR) ||
        (SAFEGUARD(scan_every_gcs_store) && store == A64_GCSSTTR))
        return A64_STR | (instruction & TWO_REGISTERS);
    return instruction;
}

void scan_binary(uint32_t *instructions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        instructions[i] = rewritten(instructions[i]);
}
