/* Coroutines rather than threads, so that a fork copies every CPU, wherever it stands. */
#define _DEFAULT_SOURCE
#include "cpu.h"

#include <sys/mman.h>
#include <ucontext.h>

#include "host.h"
#include "port.h"
#include "supervisor.h"

enum { STACK_SIZE = 1 << 20, GUARD_SIZE = 1 << 16 };

/* Present only under ASan, which must be told of each change of stack. */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **saved, const void *stack,
                                                          size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *saved, const void **stack,
                                                           size_t *size);

struct coroutine {
    ucontext_t context;
    const void *stack;
    size_t stack_size;
};

static struct coroutine driver;
static struct cpu {
    struct coroutine coroutine;
    enum cpu_mode mode;
} cpus[KIT_CPUS];

static unsigned running;
static const struct stimulus *delivered;

unsigned kit_cpu(void)
{
    return running;
}

static void arrive(void *saved, struct coroutine *from)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(saved, &from->stack, &from->stack_size);
}

/* Returns when `other` passes back. ASan warns of swapcontext, but not of these two. */
static void pass(struct coroutine *self, struct coroutine *other)
{
    void *saved = NULL;
    volatile bool back = false;
    getcontext(&self->context);
    if (!back) {
        back = true;
        if (__sanitizer_start_switch_fiber)
            __sanitizer_start_switch_fiber(&saved, other->stack, other->stack_size);
        setcontext(&other->context);
    }
    arrive(saved, other);
}

static _Noreturn void run_cpu(void)
{
    arrive(NULL, &driver);
    for (struct stimulus stimulus = *delivered;; stimulus = cpu_await_stimulus(MODE_IDLE))
        host_issue_call(&stimulus);
}

static void start(struct coroutine *coroutine)
{
    char *guard = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED || mprotect(guard, GUARD_SIZE, PROT_NONE) != 0)
        kit_panic("the kit has no memory for this CPU's stack");
    coroutine->stack = guard + GUARD_SIZE;
    coroutine->stack_size = STACK_SIZE;
    getcontext(&coroutine->context);
    coroutine->context.uc_stack = (stack_t){.ss_sp = guard + GUARD_SIZE, .ss_size = STACK_SIZE};
    makecontext(&coroutine->context, run_cpu, 0);
}

void cpu_resume(unsigned cpu)
{
    if (cpu != running && port.switch_cpu)
        port.switch_cpu(running, cpu);
    running = cpu;
    worker_runs_cpu(cpu);
    if (!cpus[cpu].coroutine.stack)
        start(&cpus[cpu].coroutine);
    pass(&driver, &cpus[cpu].coroutine);
}

enum cpu_mode cpu_mode_of(unsigned cpu)
{
    return cpus[cpu].coroutine.stack ? cpus[cpu].mode : MODE_IDLE;
}

bool cpu_can_take(const struct stimulus *stimulus)
{
    return stimulus->mode == MODE_NO_CPU || stimulus->mode == cpu_mode_of(stimulus->cpu);
}

void cpu_play(const struct stimulus *stimulus)
{
    delivered = stimulus;
    if (stimulus->mode == MODE_NO_CPU)
        host_access_memory(stimulus);
    else
        cpu_resume(stimulus->cpu);
}

static void wait_in(enum cpu_mode mode)
{
    cpus[running].mode = mode;
    pass(&cpus[running].coroutine, &driver);
}

struct stimulus cpu_await_stimulus(enum cpu_mode mode)
{
    wait_in(mode);
    return *delivered;
}

void cpu_pause(void)
{
    wait_in(MODE_PAUSED);
}
