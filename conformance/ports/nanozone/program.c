/* The protected program: a server that keeps each client's secret in a domain. */
#include "nanozone/monitor/nanozone_monitor.h"
#include "nanozone/runtime/runtime.h"
#include "software.h"

/* A core in a domain has its program counter this far up, plus 4 for each domain number. */
#define DOMAIN_CODE_VA (CODE_VA + 0x800)
#define SECRET X19
#define RESERVED_SLOT X20

static uint64_t addresses[DOMAIN_LIMIT];

const void *program_binary(void)
{
    static uint32_t code[GRANULE_SIZE / 4] = {
        [(STRAYS_VA - CODE_VA) / 4] = A64_MSR_POR, A64_MRS_RNDR, A64_GCSSTR | 1, A64_GCSSTTR | 1};
    scan_binary(code, sizeof code / sizeof *code);
    return code;
}

uint64_t program_domain(void)
{
    return core->pc > DOMAIN_CODE_VA ? (core->pc - DOMAIN_CODE_VA) / 4 : 0;
}

uint64_t program_address_of(uint64_t domain)
{
    return domain < DOMAIN_LIMIT ? addresses[domain] : 0;
}

bool program_allocate(uint64_t domain, uint64_t zone)
{
    return domain < DOMAIN_LIMIT && monitor_zone_mmap(domain, zone, &addresses[domain]);
}

bool program_free(uint64_t domain)
{
    if (!monitor_zone_munmap(domain))
        return false;
    addresses[domain] = 0;
    return true;
}

bool program_enter(uint64_t domain)
{
    if (!trampoline_enter(domain))
        return false;
    core->pc = DOMAIN_CODE_VA + 4 * domain;
    /* A domain's code has its secret in a register. */
    machine_write(SECRET, 0);
    user_load(addresses[domain] + WORD_OFFSET, &core->registers[SECRET]);
    return true;
}

bool program_leave(void)
{
    if (!program_domain())
        return false;
    machine_write(SECRET, 0);
    core->pc = CODE_VA;
    return trampoline_leave();
}

bool program_store_secret(uint64_t secret)
{
    uint64_t address = program_address_of(program_domain());
    if (!address || !user_store(address + WORD_OFFSET, secret))
        return false;
    machine_write(SECRET, secret);
    return user_store(machine_read(SP_EL0) - 8, secret);
}

bool program_reserve_slot(void)
{
    uint64_t slot;
    if (machine_read(RESERVED_SLOT) || !reserve_slot(&slot))
        return false;
    machine_write(RESERVED_SLOT, slot);
    return true;
}

bool program_back_up(uint64_t variable, uint64_t function)
{
    uint64_t slot = machine_read(RESERVED_SLOT);
    machine_write(RESERVED_SLOT, 0);
    bool is_handler = function == LOG_VA || function == SERVE_VA;
    return slot && back_up_pointer(slot, variable, function, is_handler ? HANDLER_TYPE : 0);
}

bool program_call(uint64_t domain)
{
    uint64_t function;
    if (!program_address_of(domain) || !check_call(CALLBACK_VA, HANDLER_TYPE, &function))
        return false;
    if (function == SERVE_VA)
        return program_enter(domain);
    return function == GATE_VA ? trampoline_open(domain) : function == LOG_VA;
}
