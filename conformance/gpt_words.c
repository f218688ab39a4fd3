/*
 * Linked into a target with `--wrap=log_end`, this adds the GPT's own bytes to each event, for
 * `arch compare`. `gpt_registers` has GPCCR_EL3 and GPTBR_EL3, and `gpt_words` has an address, a
 * count and a value for each run of equal words that changed since the trace's last event.
 *
 * It copies bytes and interprets none: of a level-0 entry it knows only where one may point.
 */
#define _POSIX_C_SOURCE 200809L
#include <string.h>
#include <unistd.h>

#include "log.h"
#include "port.h"

/* Both shipped ports protect 4 GB, in granules of 4 KB. */
enum { LEVEL0_WORDS = 4, LEVEL1_WORDS = 1 << 14, PAGE_SHIFT = 12 };
enum { TYPE_MASK = 0xf, TYPE_TABLE = 3 };

void __real_log_end(void);
void __wrap_log_end(void);

static struct shadow {
    uint64_t pa;
    uint64_t words[LEVEL1_WORDS];
} shadows[1 + LEVEL0_WORDS];

static const uint64_t *log_changes(struct shadow *shadow, uint64_t pa, size_t count)
{
    const uint64_t *words = port.physical(pa, 8 * count);
    const bool is_new = shadow->pa != pa;
    if (!words || (!is_new && memcmp(shadow->words, words, 8 * count) == 0))
        return words;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        if (!is_new && words[first] == shadow->words[first])
            continue;
        while (end < count && words[end] == words[first] &&
               (is_new || words[end] != shadow->words[end]))
            end++;
        log_words(NULL, (const uint64_t[]){pa + 8 * first, end - first, words[first]}, 3);
    }
    shadow->pa = pa;
    memcpy(shadow->words, words, 8 * count);
    return words;
}

void __wrap_log_end(void)
{
    /* Each trace is a new process, and starts with the whole table. */
    static pid_t process;
    if (process != getpid())
        for (size_t i = 0; i <= LEVEL0_WORDS; i++)
            shadows[i].pa = 0;
    process = getpid();

    log_words("gpt_registers", (const uint64_t[]){kit_gpc.gpccr, kit_gpc.gptbr}, 2);
    log_open("gpt_words", '[');
    const uint64_t *level0 = log_changes(&shadows[0], kit_gpc.gptbr << PAGE_SHIFT, LEVEL0_WORDS);
    for (size_t i = 0; level0 && i < LEVEL0_WORDS; i++)
        if ((level0[i] & TYPE_MASK) == TYPE_TABLE)
            log_changes(&shadows[1 + i], level0[i] >> PAGE_SHIFT << PAGE_SHIFT, LEVEL1_WORDS);
    log_close(']');
    __real_log_end();
}
