/*
 * Whichever CPU has the turn reads the input, and passes the turn on only when a stimulus names
 * another CPU. A trace that stays on CPU 0 therefore needs no thread and no context switch.
 */
#define _DEFAULT_SOURCE
#include "cpu.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

#include "host.h"
#include "log.h"
#include "port.h"
#include "supervisor.h"

enum { STACK_SIZE = 1 << 20 };

static struct cpu {
    bool started;
    bool in_realm;
    sem_t turn;
} cpus[KIT_CPUS];

static unsigned running;
static struct stimulus pending; /* goes with the turn */

unsigned kit_cpu(void)
{
    return running;
}

static _Noreturn void run_cpu(struct stimulus stimulus)
{
    for (;; stimulus = cpu_await_stimulus(MODE_IDLE))
        host_issue_call(&stimulus);
}

static void *run_thread(void *unused)
{
    (void)unused;
    run_cpu(pending);
}

static void mark_started(struct cpu *cpu)
{
    cpu->started = true;
    sem_init(&cpu->turn, 0, 0);
}

static void start_thread(struct cpu *cpu)
{
    pthread_t thread;
    pthread_attr_t attributes;
    mark_started(cpu);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (pthread_create(&thread, &attributes, run_thread, NULL) != 0)
        kit_panic("the kit cannot start a thread for this CPU");
    pthread_attr_destroy(&attributes);
}

/* Returns when the calling CPU has the turn again. */
static void pass_turn(unsigned next)
{
    struct cpu *self = &cpus[running];
    if (port.switch_cpu)
        port.switch_cpu(running, next);
    running = next;
    worker_runs_cpu(next);
    if (cpus[next].started)
        sem_post(&cpus[next].turn);
    else
        start_thread(&cpus[next]);
    while (sem_wait(&self->turn) != 0)
        continue; /* interrupted */
}

static void read_pending(void)
{
    const char *problem;
    switch (stimulus_read(&pending, &problem)) {
    case INPUT_STIMULUS:
        return;
    case INPUT_MALFORMED:
        log_control("error");
        log_text("message", problem);
        log_end();
        worker_exit(OUTCOME_MALFORMED);
    case INPUT_END_OF_TRACE:
        worker_exit(OUTCOME_END_OF_TRACE);
    case INPUT_CLOSED:
        worker_exit(OUTCOME_INPUT_CLOSED);
    }
}

struct stimulus cpu_await_stimulus(enum cpu_mode mode)
{
    cpus[running].in_realm = mode == MODE_IN_REALM;
    for (;;) {
        read_pending();
        if (pending.mode == MODE_NO_CPU) {
            host_access_memory(&pending);
        } else if (cpus[pending.cpu].in_realm != (pending.mode == MODE_IN_REALM)) {
            log_control("skip");
            log_end();
        } else {
            if (pending.cpu != running)
                pass_turn(pending.cpu);
            return pending;
        }
    }
}

void cpu_run_trace(void)
{
    mark_started(&cpus[0]);
    run_cpu(cpu_await_stimulus(MODE_IDLE));
}

void kit_lock(volatile uint8_t *lock, uint8_t mask)
{
    /* No other CPU runs before this stimulus is answered, so the holder can never let go. */
    if (*lock & mask) {
        fprintf(stderr, "target: CPU %u waits for a lock that cannot be released\n", running);
        worker_exit(OUTCOME_HANG);
    }
    *lock |= mask;
}

void kit_unlock(volatile uint8_t *lock, uint8_t mask)
{
    if (!(*lock & mask))
        kit_panic("released a lock that was not held");
    *lock &= (uint8_t)~mask;
}
