/* Plays the stimuli of a running Realm. Its stage 1 is off, so a virtual address is an IPA. */
#include "cpu.h"
#include "log.h"
#include "stage2.h"
#include "syndrome.h"

enum {
    LOGGED_REGISTERS = 9,
    /* Loads and stores use a register that `realm` does not show, and so leave x0..x8 alone. */
    TRANSFER_REGISTER = 9,
};

static struct kit_trap abort_at(uint64_t esr, uint64_t ipa)
{
    return (struct kit_trap){.esr = esr, .far = ipa, .hpfar = ipa >> 12 << 4};
}

/* Returns the syndrome of the data abort, or 0 if there is none. */
static uint64_t load_or_store(const struct stimulus *stimulus, uint64_t *transfer,
                              struct stage2_registers registers)
{
    bool write = stimulus->kind == STIMULUS_REALM_WRITE;
    if (write)
        *transfer = stimulus->value;

    uint64_t *word;
    unsigned fault = stage2_access(registers, stimulus->address, write, &word);
    stimulus_echo(stimulus);
    if (fault) {
        log_flag("fault", true);
    } else if (write) {
        *word = *transfer;
    } else {
        *transfer = *word;
        log_word("value", *transfer);
    }
    log_end();

    if (!fault)
        return 0;
    return SYNDROME_OF_CLASS(CLASS_DATA_ABORT) | SYNDROME_DOUBLEWORD(TRANSFER_REGISTER) |
           (write ? SYNDROME_WRITE : 0) | fault;
}

static struct kit_trap raise_exception(const struct stimulus *stimulus, uint64_t *x)
{
    stimulus_echo(stimulus);
    log_end();
    if (stimulus->kind == STIMULUS_IRQ)
        return (struct kit_trap){.irq = true};
    if (stimulus->kind == STIMULUS_REALM_ABORT)
        return abort_at(stimulus->esr, stimulus->address);

    for (size_t i = 0; i < KIT_REGISTERS; i++)
        x[i] = stimulus->x[i];
    return (struct kit_trap){.esr = SYNDROME_OF_CLASS(CLASS_SMC)};
}

struct kit_trap kit_run_realm(uint64_t x[KIT_REGISTERS], uint64_t vttbr, uint64_t vtcr)
{
    const struct stage2_registers registers = {.vttbr = vttbr, .vtcr = vtcr};
    log_cpu_event("realm", kit_cpu());
    log_registers(x, LOGGED_REGISTERS);
    log_end();

    for (;;) {
        struct stimulus stimulus = cpu_await_stimulus(MODE_IN_REALM);
        if (stimulus.kind != STIMULUS_REALM_READ && stimulus.kind != STIMULUS_REALM_WRITE)
            return raise_exception(&stimulus, x);
        uint64_t esr = load_or_store(&stimulus, &x[TRANSFER_REGISTER], registers);
        if (esr)
            return abort_at(esr, stimulus.address);
    }
}
