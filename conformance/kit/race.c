#include "race.h"

#include <string.h>

#include "cpu.h"
#include "footprint.h"
#include "locks.h"
#include "log.h"

static const struct stimulus *racers;
static size_t racer_count;
/* Each lane's next stimulus is the first of its own from here on. */
static size_t cursors[LANES];
static unsigned exclusions;

void race_exclude(void)
{
    exclusions++;
}

void race_admit(void)
{
    exclusions--;
}

void race_point(void)
{
    if (racers && exclusions == 0)
        cpu_pause();
}

static bool is_paused(unsigned lane)
{
    return lane != LANE_OUTSIDE && cpu_mode_of(lane) == MODE_PAUSED;
}

/* A stimulus that its CPU cannot take by now is dropped. */
static const struct stimulus *next_in(unsigned lane)
{
    for (; cursors[lane] < racer_count; cursors[lane]++) {
        const struct stimulus *next = &racers[cursors[lane]];
        if ((next->mode == MODE_NO_CPU ? LANE_OUTSIDE : next->cpu) == lane && cpu_can_take(next))
            return next;
    }
    return NULL;
}

/* Such a stimulus is echoed as soon as its CPU is free, which then pauses before the firmware. */
static bool enters_firmware(const struct stimulus *stimulus)
{
    return stimulus->kind == STIMULUS_CALL || stimulus->kind == STIMULUS_REALM_CALL ||
           stimulus->kind == STIMULUS_REALM_ABORT || stimulus->kind == STIMULUS_IRQ;
}

static void issue(unsigned lane)
{
    const struct stimulus *next = is_paused(lane) ? NULL : next_in(lane);
    if (next && enters_firmware(next)) {
        cursors[lane]++;
        cpu_play(next);
    }
}

void race_begin(const struct stimulus *stimuli, size_t count)
{
    racers = stimuli;
    racer_count = count;
    memset(cursors, 0, sizeof cursors);
    for (unsigned lane = 0; lane < LANES; lane++)
        issue(lane);
}

unsigned race_ready_lanes(void)
{
    unsigned ready = 0;
    for (unsigned lane = 0; lane < LANES; lane++)
        if (is_paused(lane) ? !locks_block(lane) : next_in(lane) != NULL)
            ready |= 1u << lane;
    return ready;
}

void race_step(unsigned lane)
{
    if (is_paused(lane)) {
        cpu_resume(lane);
    } else {
        const struct stimulus *next = &racers[cursors[lane]++];
        /* Only a Realm's access goes on into the RMM, if it faults. */
        const bool whole = next->mode != MODE_IN_REALM;
        footprint_note_everything();
        exclusions += whole;
        cpu_play(next);
        exclusions -= whole;
    }
    issue(lane);
}

void race_finish(const char *schedule)
{
    for (; *schedule; schedule++) {
        unsigned lane = (unsigned)(strchr(LANE_LETTERS, *schedule) - LANE_LETTERS);
        if (race_ready_lanes() >> lane & 1)
            race_step(lane);
    }
    for (unsigned ready; (ready = race_ready_lanes());)
        race_step((unsigned)__builtin_ctz(ready));

    for (unsigned cpu = 0; cpu < KIT_CPUS; cpu++)
        if (is_paused(cpu))
            locks_report_deadlock();
    racers = NULL;
    log_event("join");
    log_end();
}
