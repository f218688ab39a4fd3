#include "host.h"

#include "footprint.h"
#include "gpc.h"
#include "gpt_watch.h"
#include "locks.h"
#include "log.h"
#include "port.h"
#include "race.h"
#include "tlb.h"

enum { RESULT_REGISTERS = 17 };

static bool accessing;

bool kit_host_is_accessing(void)
{
    return accessing;
}

void host_access_memory(const struct stimulus *stimulus)
{
    accessing = stimulus->kind != STIMULUS_AGENT;
    stimulus_echo(stimulus);
    if (stimulus->kind == STIMULUS_PROBE) {
        log_flag("fault", !gpc_allows(stimulus->pas, stimulus->address));
    } else if (stimulus->kind == STIMULUS_AGENT) {
        uint64_t value = 0;
        if (stimulus->agent->act(stimulus->x, &value))
            log_word("value", value);
        else
            log_flag("fault", true);
    } else {
        uint64_t *word = gpc_word(KIT_PAS_NS, stimulus->address);
        if (!word)
            log_flag("fault", true);
        else if (stimulus->kind == STIMULUS_WRITE)
            *word = stimulus->value;
        else
            log_word("value", *word);
    }
    accessing = false;
    log_end();
}

void host_issue_call(struct stimulus *stimulus)
{
    stimulus_echo(stimulus);
    log_end();
    if (stimulus->kind == STIMULUS_CALL) {
        race_point();
        footprint_unmap_all();
        port.rmm->host_call(stimulus->x);
        locks_require_none("returned to the Host with a lock held");
        tlb_return_to_host();
        log_cpu_event("return", stimulus->cpu);
        log_registers(stimulus->x, RESULT_REGISTERS);
    } else {
        gpt_watch_begin_call();
        uint64_t status = port.el3_call(stimulus->pas, stimulus->x);
        gpt_watch_end_call();
        log_cpu_event("el3_return", stimulus->cpu);
        log_registers(&status, 1);
    }
    log_end();
}
