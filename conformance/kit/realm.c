/* Plays the stimuli of a running Realm. Its stage 1 is off, so a virtual address is an IPA. */
#include "cpu.h"
#include "locks.h"
#include "log.h"
#include "race.h"
#include "stage2.h"
#include "syndrome.h"

enum {
    LOGGED_REGISTERS = 9,
    /* Loads and stores use a register that `realm` does not show, and so leave x0..x8 alone. */
    TRANSFER_REGISTER = 9,
};

/* What the port has said for the next `realm`. */
static struct {
    bool given;
    uint64_t pc, el1[3];
} state;

void kit_realm_state(uint64_t pc, uint64_t esr_el1, uint64_t far_el1, uint64_t elr_el1)
{
    state.given = true;
    state.pc = pc;
    state.el1[0] = esr_el1;
    state.el1[1] = far_el1;
    state.el1[2] = elr_el1;
}

static void log_entry(const uint64_t *x)
{
    log_cpu_event("realm", kit_cpu());
    log_registers(x, LOGGED_REGISTERS);
    if (state.given) {
        log_word("pc", state.pc);
        log_words("el1", state.el1, sizeof state.el1 / sizeof *state.el1);
    }
    state.given = false;
    log_end();
}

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
    race_point();
    if (stimulus->kind == STIMULUS_IRQ)
        return (struct kit_trap){.irq = true};
    if (stimulus->kind == STIMULUS_REALM_ABORT)
        return abort_at(stimulus->esr, stimulus->address);

    for (size_t i = 0; i < KIT_REGISTERS; i++)
        x[i] = stimulus->x[i];
    return (struct kit_trap){.esr = SYNDROME_OF_CLASS(CLASS_SMC)};
}

static struct kit_trap run_until_trap(uint64_t *x, struct stage2_registers registers)
{
    for (;;) {
        struct stimulus stimulus = cpu_await_stimulus(MODE_IN_REALM);
        if (stimulus.kind != STIMULUS_REALM_READ && stimulus.kind != STIMULUS_REALM_WRITE)
            return raise_exception(&stimulus, x);
        uint64_t esr = load_or_store(&stimulus, &x[TRANSFER_REGISTER], registers);
        if (esr)
            return abort_at(esr, stimulus.address);
    }
}

struct kit_trap kit_run_realm(uint64_t x[KIT_REGISTERS], uint64_t vttbr, uint64_t vtcr)
{
    const struct stage2_registers registers = {.vttbr = vttbr, .vtcr = vtcr};
    locks_require_none("entered a Realm with a lock held");
    log_entry(x);

    stage2_set_running(kit_cpu(), &registers);
    struct kit_trap trap = run_until_trap(x, registers);
    stage2_set_running(kit_cpu(), NULL);
    return trap;
}
