/*
 * A depth-first search over schedules, each run in a fork of the state before the race. It uses
 * sleep sets: a step that has been tried at some point is not tried again further down, until a
 * step that it does not commute with has been taken.
 */
#include "explore.h"

#include <string.h>

#include "footprint.h"
#include "log.h"
#include "race.h"
#include "stream.h"
#include "supervisor.h"

enum { SCHEDULE_LIMIT = 20000, OUTCOME_LIMIT = 1000 };

/* The run under way. It is shared, so that it outlives a run that crashes. */
static struct {
    size_t dictated; /* how many steps repeat the run before, the last with another lane */
    size_t length;
    bool incomplete;
    struct choice {
        unsigned lane;
        unsigned tried, untried;
        struct footprint footprints[LANES]; /* of the lanes that have been tried */
    } choices[SCHEDULE_LENGTH_LIMIT];
} *path;

static struct {
    const struct stimulus *racers;
    size_t count;
    void (*afterwards)(void);
} race;

/* For each lane that sleeps, what its next step will touch. */
static const struct footprint *sleeping[LANES];

static unsigned awake_among(unsigned lanes)
{
    for (unsigned lane = 0; lane < LANES; lane++)
        if (sleeping[lane])
            lanes &= ~(1u << lane);
    return lanes;
}

static void take(struct choice *choice)
{
    struct footprint *taken = &choice->footprints[choice->lane];
    *taken = FOOTPRINT_OF_EVERYTHING; /* if the step never ends */
    footprint_begin(choice->lane % KIT_CPUS);
    race_step(choice->lane);
    *taken = footprint_end();

    for (unsigned lane = 0; lane < LANES; lane++) {
        /* Nothing sleeps from the start: then each call also runs whole at each point of another. */
        if (choice->tried >> lane & 1 && choice != path->choices)
            sleeping[lane] = &choice->footprints[lane];
        if (sleeping[lane] && !footprints_commute(sleeping[lane], taken))
            sleeping[lane] = NULL;
    }
}

static void run_schedule(void)
{
    race_begin(race.racers, race.count);
    unsigned lane = 0;
    for (unsigned ready; (ready = race_ready_lanes());) {
        struct choice *choice = &path->choices[path->length];
        const unsigned awake = awake_among(ready);
        const bool dictated = path->length < path->dictated;
        if (path->length == SCHEDULE_LENGTH_LIMIT || (dictated && !(ready >> choice->lane & 1))) {
            path->incomplete = true;
            break;
        }
        if (!dictated) {
            if (!awake)
                break; /* What is left is like a schedule that has been run, so any order will do. */
            choice->lane = awake >> lane & 1 ? lane : (unsigned)__builtin_ctz(awake);
            choice->tried = 0;
            choice->untried = awake & ~(1u << choice->lane);
        }
        lane = choice->lane;
        path->length++;
        take(choice);
    }
    race_finish("");
    race.afterwards();
}

/* Dictates the next schedule; false if there is none. */
static bool backtrack(void)
{
    for (path->dictated = path->length; path->dictated > 0; path->dictated--) {
        struct choice *choice = &path->choices[path->dictated - 1];
        if (choice->untried) {
            choice->tried |= 1u << choice->lane;
            choice->lane = (unsigned)__builtin_ctz(choice->untried);
            choice->untried &= choice->untried - 1;
            path->length = 0;
            return true;
        }
    }
    return false;
}

static uint64_t mixed(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return digest ^ digest >> 32;
}

static bool starts_with(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

/* Answers that follow each other allow the same orders of their calls, whichever comes first. */
static uint64_t digest_of(const char *text, size_t length)
{
    uint64_t digest = 0;
    for (const char *line = text, *end; line < text + length; line = end + 1) {
        uint64_t own = 1;
        for (end = line; end < text + length && *end != '\n'; end++)
            own = mixed(own, (unsigned char)*end);
        bool answers = starts_with(line, "{\"event\":\"return\"") ||
                       starts_with(line, "{\"event\":\"realm\"");
        digest = answers ? digest + own : mixed(digest, own);
    }
    return digest;
}

static void print_if_new(const char *text, size_t length)
{
    static uint64_t seen[OUTCOME_LIMIT];
    static size_t seen_count;
    const uint64_t digest = digest_of(text, length);
    for (size_t i = 0; i < seen_count; i++)
        if (seen[i] == digest)
            return;
    if (seen_count == OUTCOME_LIMIT) {
        path->incomplete = true;
        return;
    }
    seen[seen_count++] = digest;

    static char schedule[SCHEDULE_LENGTH_LIMIT + 1];
    for (size_t i = 0; i < path->length; i++)
        schedule[i] = LANE_LETTERS[path->choices[i].lane];
    schedule[path->length] = '\0';
    stimulus_echo(&(struct stimulus){.kind = STIMULUS_RACE, .schedule = schedule});
    log_end();
    stream_write(text, length);
}

void explore(const struct stimulus *racers, size_t count, void (*afterwards)(void))
{
    race.racers = racers;
    race.count = count;
    race.afterwards = afterwards;
    path = shared_allocate(sizeof *path);
    footprint_share_names();

    unsigned schedules = 0;
    enum outcome outcome;
    bool more;
    do {
        stream_capture();
        outcome = worker_delegate(run_schedule);
        size_t length;
        const char *text = stream_end_capture(&length);
        path->incomplete |= !text;
        if (text)
            print_if_new(text, length);
        more = backtrack();
        /* Each run that stalls costs the watchdog's whole delay, and one is proof enough. */
    } while (++schedules < SCHEDULE_LIMIT && more && outcome != OUTCOME_HANG);

    log_control("explored");
    log_count("schedules", schedules);
    log_flag("complete", !more && !path->incomplete);
    log_end();
}
