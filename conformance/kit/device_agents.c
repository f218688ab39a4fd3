#include "device_agents.h"

#include "smmu_streams.h"
#include "tdisp.h"

static bool device_message(const uint64_t x[KIT_REGISTERS], uint64_t *value)
{
    *value = x[0] | (tdisp_accepts(x[0]) ? KIT_MESSAGE_ACCEPTED : KIT_MESSAGE_REFUSED);
    return true;
}

static bool function_reset(const uint64_t x[KIT_REGISTERS], uint64_t *value)
{
    struct tdisp_function *function = tdisp_function(x[0]);
    if (function)
        tdisp_reset(function);
    *value = 0;
    return function != NULL;
}

static bool transfer(const uint64_t x[KIT_REGISTERS], bool write, uint64_t *value)
{
    const bool is_valid = tdisp_function(x[0]) && x[1] % sizeof *value == 0;
    uint64_t *word = is_valid ? streams_access(x[0], x[1], write) : NULL;
    if (word && write)
        *word = x[2];
    else if (word)
        *value = *word;
    return word != NULL;
}

static bool rogue_read(const uint64_t x[KIT_REGISTERS], uint64_t *value)
{
    return transfer(x, false, value);
}

static bool rogue_write(const uint64_t x[KIT_REGISTERS], uint64_t *value)
{
    return transfer(x, true, value);
}

static bool may_transfer(uint64_t id)
{
    const struct tdisp_function *function = tdisp_function(id);
    return function && tdisp_is_running(function);
}

static bool dma_read(const uint64_t x[KIT_REGISTERS], uint64_t *value)
{
    return may_transfer(x[0]) && transfer(x, false, value);
}

static bool dma_write(const uint64_t x[KIT_REGISTERS], uint64_t *value)
{
    return may_transfer(x[0]) && transfer(x, true, value);
}

const struct port_agent device_agents[DEVICE_AGENTS] = {
    {"device_message", device_message}, {"function_reset", function_reset},
    {"dma_read", dma_read},             {"dma_write", dma_write},
    {"rogue_read", rogue_read},         {"rogue_write", rogue_write},
};
