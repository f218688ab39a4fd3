/* Plays stimuli so that they overlap, one step at a time. A step ends at a `race_point`. */
#ifndef KIT_RACE_H
#define KIT_RACE_H

#include "stimulus.h"

/* Each CPU's stimuli form a lane, and those that need no CPU form the last. */
enum { LANE_OUTSIDE = KIT_CPUS, LANES };

/* How a schedule spells each lane. */
#define LANE_LETTERS "01234567-"

/* Issues the first call of each lane. The stimuli must last until the race ends. */
void race_begin(const struct stimulus *stimuli, size_t count);

/* A bit for each lane that can take a step. When none can, the race is over or deadlocked. */
unsigned race_ready_lanes(void);
void race_step(unsigned lane);

/* Follows a schedule, passing over lanes that cannot step; then runs the lowest lane that can. */
void race_finish(const char *schedule);

/* For the running CPU: during a race, lets other lanes go first. */
void race_point(void);

/* The points between these two let nobody in. They nest. */
void race_exclude(void);
void race_admit(void);

#endif
