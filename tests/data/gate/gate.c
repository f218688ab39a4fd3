#include "port.h"
#include "safeguards.h"

static bool paid[2];

static bool pay(const uint64_t x[KIT_REGISTERS], uint64_t *value)
{
    (void)value;
    return paid[x[0] % 2] = true;
}

static bool pass(const uint64_t x[KIT_REGISTERS], uint64_t *value)
{
    (void)value;
    return paid[x[0] % 2] || !SAFEGUARD(check_ticket);
}

static void boot(void)
{
}

static void *physical(uint64_t pa, size_t size)
{
    static uint64_t memory[512];
    return port_range_holds(0, sizeof memory, pa, size) ? (char *)memory + pa : NULL;
}

static const struct port_agent agents[] = {{"pay", pay}, {"pass", pass}};

const struct port port = {
    .memory = &(const struct port_range){0, 4096, KIT_PAS_NS},
    .memory_count = 1,
    .boot = boot,
    .physical = physical,
    .design = &(const struct port_design){.name = "gate", .agents = agents, .agent_count = 2},
};
