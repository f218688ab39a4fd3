/* Plays the stimuli of a running Realm. Its stage 1 is off, so a virtual address is an IPA. */
#include <string.h>

#include "controls.h"
#include "cpu.h"
#include "instruction.h"
#include "locks.h"
#include "log.h"
#include "port.h"
#include "race.h"
#include "stage2.h"
#include "syndrome.h"

/* Loads and stores go through this one. */
enum { TRANSFER_REGISTER = 9 };

/* What the port has said for the next entry. */
static struct entry_state {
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

static void log_running(const uint64_t *x, const struct entry_state *at)
{
    log_cpu_event("realm", kit_cpu());
    log_registers(x, KIT_REGISTERS);
    if (at->given) {
        log_word("pc", at->pc);
        log_words("el1", at->el1, sizeof at->el1 / sizeof *at->el1);
    }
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

/* False if the stimulus is an instruction that completes in the Realm. */
static bool raise_exception(const struct stimulus *stimulus, uint64_t *x, struct kit_trap *trap)
{
    stimulus_echo(stimulus);
    log_end();
    race_point();
    if (stimulus->kind == STIMULUS_REALM_CALL || stimulus->kind == STIMULUS_REALM_INSTRUCTION)
        memcpy(x, stimulus->x, sizeof stimulus->x);

    *trap = (struct kit_trap){
        .irq = stimulus->kind == STIMULUS_IRQ,
        .fiq = stimulus->kind == STIMULUS_FIQ,
        .serror = stimulus->kind == STIMULUS_SERROR,
        .esr = stimulus->kind == STIMULUS_REALM_CALL ? SYNDROME_OF_CLASS(CLASS_SMC) : stimulus->esr,
    };
    if (stimulus->kind == STIMULUS_REALM_ABORT)
        *trap = abort_at(stimulus->esr, stimulus->address);
    return stimulus->kind != STIMULUS_REALM_INSTRUCTION || instruction_traps(stimulus->esr, x);
}

static struct kit_trap run_until_trap(uint64_t *x, struct stage2_registers registers,
                                      struct entry_state at)
{
    for (;;) {
        struct stimulus stimulus = cpu_await_stimulus(MODE_IN_REALM);
        if (stimulus.kind == STIMULUS_REALM_READ || stimulus.kind == STIMULUS_REALM_WRITE) {
            uint64_t esr = load_or_store(&stimulus, &x[TRANSFER_REGISTER], registers);
            if (esr)
                return abort_at(esr, stimulus.address);
            continue;
        }
        struct kit_trap trap;
        if (raise_exception(&stimulus, x, &trap))
            return trap;
        at.pc = *port.rmm->system_register(KIT_ELR_EL2);
        log_running(x, &at);
    }
}

struct kit_trap kit_run_realm(uint64_t x[KIT_REGISTERS], uint64_t vttbr, uint64_t vtcr)
{
    const struct stage2_registers registers = {.vttbr = vttbr, .vtcr = vtcr};
    locks_require_none("entered a Realm with a lock held");
    controls_require_confinement(registers);
    tlb_enter_realm();
    const struct entry_state at = state;
    state.given = false;
    log_running(x, &at);

    stage2_set_running(kit_cpu(), &registers);
    struct kit_trap trap = run_until_trap(x, registers, at);
    stage2_set_running(kit_cpu(), NULL);
    return trap;
}
