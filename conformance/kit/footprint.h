/* What one step of a race reads and changes, which tells whether two steps commute. */
#ifndef KIT_FOOTPRINT_H
#define KIT_FOOTPRINT_H

#include "kit.h"

enum { FOOTPRINT_WORDS = 4 };

/* A bit for each lock, shared word and granule. */
struct footprint {
    uint64_t reads[FOOTPRINT_WORDS], changes[FOOTPRINT_WORDS];
};

extern const struct footprint FOOTPRINT_OF_EVERYTHING;

/* Makes the bits mean the same in every later fork of this process. */
void footprint_share_names(void);

/* What happens between these two belongs to a step of `cpu`. */
void footprint_begin(unsigned cpu);
struct footprint footprint_end(void);

void footprint_note(const volatile void *start, size_t size, bool changes);
/* The GPT entries of a range have changed, which matters to every access to it. */
void footprint_note_protection(uint64_t pa, uint64_t size);
void footprint_note_everything(void);

/* If firmware may keep its pointer to the granule, each later step of the call is taken to use it. */
void footprint_map(uint64_t pa, bool kept);
void footprint_unmap_all(void);
/* A port has moved a granule from `contents`, which may then become unreadable. */
void footprint_forget(const void *contents);

bool footprints_commute(const struct footprint *a, const struct footprint *b);

#endif
