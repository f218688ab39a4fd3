#include "trace.h"

#include <stdlib.h>

#include "cpu.h"
#include "explore.h"
#include "log.h"
#include "race.h"
#include "supervisor.h"

struct stimuli {
    struct stimulus *items;
    size_t count, capacity;
};

/* What follows a race that is being explored. */
static struct stimuli rest;
/* How the input ended, once it has. */
static enum input ending = INPUT_STIMULUS;

static _Noreturn void refuse(const char *problem)
{
    log_control("error");
    log_text("message", problem);
    log_end();
    worker_exit(OUTCOME_MALFORMED);
}

/* False at the end of the trace. */
static bool read_next(struct stimulus *stimulus)
{
    const char *problem;
    if (ending != INPUT_STIMULUS)
        return false;
    enum input input = stimulus_read(stimulus, &problem);
    if (input == INPUT_MALFORMED)
        refuse(problem);
    ending = input;
    if (input != INPUT_STIMULUS)
        worker_has_read_trace();
    return input == INPUT_STIMULUS;
}

static void read_until_join(struct stimuli *list, bool join_expected)
{
    for (struct stimulus next; read_next(&next);) {
        if (next.kind == STIMULUS_JOIN && join_expected)
            return;
        if (next.kind == STIMULUS_JOIN || next.kind == STIMULUS_RACE)
            refuse("a 'race' must have one 'join', and one that is explored must be the last");
        if (list->count == list->capacity) {
            list->capacity = 2 * list->capacity + 16;
            if (!(list->items = realloc(list->items, list->capacity * sizeof next)))
                kit_panic("the kit has no memory for the stimuli of a race");
        }
        list->items[list->count++] = next;
    }
}

static void play(const struct stimulus *stimulus)
{
    if (cpu_can_take(stimulus)) {
        cpu_play(stimulus);
    } else {
        log_control("skip");
        log_end();
    }
}

static void play_rest(void)
{
    for (size_t i = 0; i < rest.count; i++)
        play(&rest.items[i]);
}

static void play_race(const struct stimulus *race)
{
    static struct stimuli racers;
    racers.count = 0;
    read_until_join(&racers, true);
    if (race->schedule) {
        stimulus_echo(race);
        log_end();
        race_begin(racers.items, racers.count);
        race_finish(race->schedule);
    } else {
        read_until_join(&rest, false);
        explore(racers.items, racers.count, play_rest);
    }
}

void trace_run(void)
{
    for (struct stimulus stimulus; read_next(&stimulus);) {
        if (stimulus.kind == STIMULUS_JOIN)
            refuse("a 'join' must follow a 'race'");
        if (stimulus.kind == STIMULUS_RACE)
            play_race(&stimulus);
        else
            play(&stimulus);
    }
    worker_exit(ending == INPUT_CLOSED ? OUTCOME_INPUT_CLOSED : OUTCOME_END_OF_TRACE);
}
