/* The OS GPT and the proc GPT (4.3), and the running core's bypass window (4.1). */
#ifndef NANOZONE_GPTS_H
#define NANOZONE_GPTS_H

#include "el3/gpt.h"
#include "nanozone/machine.h"

/* The third is another protected process's. */
enum table { OS_GPT, PROC_GPT, PEER_GPT, TABLE_COUNT };

struct gpis {
    enum gpi os, proc;
};

/* Builds the tables, and turns on the SMMU's check. */
void gpts_initialize(void);
/* Turns on this core's, under the OS GPT. */
void gpts_enable(void);

/* Never waits, since its holder may be between two steps. */
bool gpts_try_lock(void);
void gpts_unlock(void);

/* Whether the tables have an entry for each granule of this gigabyte. */
bool gpts_cover(uint64_t pa);
/* These take whole granules within one such gigabyte. */
bool gpts_give_to_os(uint64_t base, uint64_t size);
void gpts_assign(uint64_t base, uint64_t size, struct gpis gpis);
/* What must follow `gpts_assign`, before anything relies on it. */
void gpts_invalidate(void);

/* The running core's. A window is a value of GPCBW_EL3. None of these invalidates. */
#define NO_WINDOW UINT64_C(0)
uint64_t window_over(uint64_t base);
uint64_t current_window(void);
void load_window(uint64_t window);
bool table_is_loaded(enum table table);
void load_table(enum table table);

/* The OS GPT denies the process's memory to the Monitor too, so it borrows the process's view. */
struct view {
    uint64_t gptbr, window;
};
struct view borrow_view(enum table table, uint64_t window);
void restore_view(struct view view);

/* Zeroes a range within one gigabyte, through a window. */
void scrub(uint64_t base, uint64_t size);

#endif
