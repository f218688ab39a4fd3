#include "locks.h"

#include "footprint.h"
#include "log.h"
#include "port.h"
#include "race.h"
#include "supervisor.h"

enum { HELD_LIMIT = 1024 };

struct lock_use {
    const volatile uint8_t *lock;
    uint8_t mask;
    unsigned cpu;
};

static struct lock_use held[HELD_LIMIT], wanted[KIT_CPUS];
static size_t held_count;

static struct lock_use *holding_of(const volatile uint8_t *lock, uint8_t mask)
{
    for (size_t i = 0; i < held_count; i++)
        if (held[i].lock == lock && held[i].mask & mask)
            return &held[i];
    return NULL;
}

bool locks_block(unsigned cpu)
{
    return wanted[cpu].lock && *wanted[cpu].lock & wanted[cpu].mask;
}

bool locks_guard(const volatile void *start, size_t size)
{
    for (size_t i = 0; i < held_count; i++)
        if (held[i].cpu == kit_cpu() && (uintptr_t)held[i].lock - (uintptr_t)start < size)
            return true;
    return false;
}

void locks_require_none(const char *reason)
{
    if (locks_guard(NULL, SIZE_MAX))
        kit_panic(reason);
}

static void log_wait(const struct lock_use *wait)
{
    const struct lock_use *holding = holding_of(wait->lock, wait->mask);
    uint64_t pa;
    log_open(NULL, '{');
    log_count("cpu", wait->cpu);
    if (holding)
        log_count("holder", holding->cpu);
    if (port.granule_of_lock && port.granule_of_lock(wait->lock, &pa))
        log_word("pa", pa);
    log_close('}');
}

void locks_report_deadlock(void)
{
    unsigned first = 0;
    while (first < KIT_CPUS - 1 && !locks_block(first))
        first++;
    log_cpu_event("hang", first);
    log_open("waits", '[');
    for (unsigned cpu = first; cpu < KIT_CPUS; cpu++)
        if (locks_block(cpu))
            log_wait(&wanted[cpu]);
    log_close(']');
    log_end();
    worker_exit(OUTCOME_DEADLOCK);
}

void kit_lock(volatile uint8_t *lock, uint8_t mask)
{
    const struct lock_use use = {lock, mask, kit_cpu()};
    wanted[use.cpu] = use;
    race_point();
    /* A race resumes a CPU only when its lock is free. Otherwise no other CPU runs to free it. */
    if (*lock & mask)
        locks_report_deadlock();
    if (held_count == HELD_LIMIT)
        kit_panic("more locks are held than the kit can record");

    wanted[use.cpu].lock = NULL;
    held[held_count++] = use;
    *lock |= mask;
    footprint_note(lock, 1, true);
}

void kit_unlock(volatile uint8_t *lock, uint8_t mask)
{
    struct lock_use *holding = holding_of(lock, mask);
    if (!(*lock & mask))
        kit_panic("released a lock that was not held");
    if (holding && holding->cpu != kit_cpu())
        kit_panic("released a lock that another CPU holds");

    if (holding)
        *holding = held[--held_count];
    *lock &= (uint8_t)~mask;
    footprint_note(lock, 1, true);
    race_point();
}

void kit_share(const volatile void *word, size_t size, bool changes)
{
    if (!locks_guard(word, size))
        race_point();
    footprint_note(word, size, changes);
}
