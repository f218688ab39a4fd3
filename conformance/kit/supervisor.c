/* The target's main loop: boots the firmware once, then forks and watches a worker per trace. */
#define _DEFAULT_SOURCE
#include "supervisor.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "gpt_watch.h"
#include "log.h"
#include "port.h"
#include "stimulus.h"
#include "stream.h"
#include "trace.h"

/* Ticks are counted, not timed, so that a target that was suspended does not seem to hang. */
enum { TICK_NANOSECONDS = 100 * 1000 * 1000, HANG_TICKS = 30, DYING_TICKS = 300 };

static struct worker {
    _Atomic enum outcome outcome;
    atomic_uint cpu;
    atomic_bool dying, has_read_trace;
    atomic_bool delegating; /* It watches a worker of its own, which ends or is ended in time. */
} *worker;

void worker_runs_cpu(unsigned cpu)
{
    worker->cpu = cpu;
}

void worker_has_read_trace(void)
{
    worker->has_read_trace = true;
}

/* Present only in GCC's builds for coverage. */
__attribute__((weak)) void __gcov_exit(void);

/* A worker skips its exit handlers. Writing the counts takes time, so it waits to be asked. */
static bool counts_lines(void)
{
    return __gcov_exit && getenv("GCOV_PREFIX");
}

static void save_counts_and_die(int number)
{
    __gcov_exit();
    signal(number, SIG_DFL);
    raise(number);
}

void worker_exit(enum outcome outcome)
{
    if (counts_lines())
        __gcov_exit();
    worker->outcome = outcome;
    _exit(outcome == OUTCOME_CRASH);
}

void kit_panic(const char *reason)
{
    fprintf(stderr, "target: panic on CPU %u: %s\n", kit_cpu(), reason);
    worker_exit(OUTCOME_CRASH);
}

/* UBSan would otherwise report and carry on. */
const char *__ubsan_default_options(void)
{
    return "halt_on_error=1";
}

/* Symbolizing ASan's report can take longer than a hang does. */
void __asan_on_error(void)
{
    if (worker)
        worker->dying = true;
}

static sigset_t child_signal(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    return signals;
}

static void boot(void)
{
    port.boot();
    gpt_watch_start();
}

static void boot_for_header(void)
{
    boot();
    log_header();
}

static _Noreturn void run_trace(void)
{
    if (port.boots_each_trace)
        boot();
    trace_run();
}

static pid_t start_worker(void (*work)(void))
{
    worker->outcome = OUTCOME_CRASH;
    worker->cpu = 0;
    worker->dying = worker->has_read_trace = worker->delegating = false;

    pid_t supervisor = getpid();
    pid_t child = fork();
    if (child < 0) {
        perror("target: starting a trace");
        _exit(1);
    }
    if (child > 0)
        return child;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != supervisor) /* It died before the line above took effect. */
        _exit(1);
    work();
    worker_exit(OUTCOME_END_OF_TRACE);
}

static enum outcome await_worker(pid_t child)
{
    const sigset_t signals = child_signal();
    const struct timespec tick = {.tv_nsec = TICK_NANOSECONDS};
    uint64_t lines_read = stream_lines_read();
    unsigned stalled = 0;
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        sigtimedwait(&signals, NULL, &tick);
        if (worker->delegating || stream_is_waiting() || stream_lines_read() != lines_read) {
            lines_read = stream_lines_read();
            stalled = 0;
        } else if (++stalled > (worker->dying ? DYING_TICKS : HANG_TICKS)) {
            fprintf(stderr, "target: CPU %u makes no progress\n", worker->cpu);
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            return worker->dying ? OUTCOME_CRASH : OUTCOME_HANG;
        }
    }
    if (WIFSIGNALED(status))
        fprintf(stderr, "target: CPU %u died of signal %d\n", worker->cpu, WTERMSIG(status));
    return worker->outcome;
}

static void drop_rest_of_trace(void)
{
    struct stimulus stimulus;
    const char *problem;
    enum input input;
    do
        input = stimulus_read(&stimulus, &problem);
    while (input != INPUT_END_OF_TRACE && input != INPUT_CLOSED);
}

static void log_failure(enum outcome outcome)
{
    if (outcome == OUTCOME_CRASH || outcome == OUTCOME_HANG) {
        log_cpu_event(outcome == OUTCOME_CRASH ? "crash" : "hang", worker->cpu);
        log_end();
    }
}

enum outcome worker_delegate(void (*work)(void))
{
    static struct worker *delegate;
    struct worker *self = worker;
    if (!delegate)
        delegate = shared_allocate(sizeof *delegate);

    self->delegating = true;
    worker = delegate;
    enum outcome outcome = await_worker(start_worker(work));
    log_failure(outcome);
    worker = self;
    self->delegating = false;
    return outcome;
}

static void conclude_trace(enum outcome outcome)
{
    if (outcome == OUTCOME_INPUT_CLOSED)
        return;
    log_failure(outcome);
    log_control("end");
    log_end();
    if (!worker->has_read_trace)
        drop_rest_of_trace();
}

int main(void)
{
    const sigset_t signals = child_signal();
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* Crashes are routine; leave no core files. */

    const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    for (size_t i = 0; counts_lines() && i < sizeof fatal / sizeof *fatal; i++)
        signal(fatal[i], save_counts_and_die);

    worker = shared_allocate(sizeof *worker);
    stream_open();
    if (!port.boots_each_trace) {
        boot();
        log_header();
    } else if (await_worker(start_worker(boot_for_header)) != OUTCOME_END_OF_TRACE) {
        return 1;
    }
    while (stream_has_input())
        conclude_trace(await_worker(start_worker(run_trace)));
    stream_flush();
    return 0;
}
