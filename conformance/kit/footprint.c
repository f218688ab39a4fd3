#include "footprint.h"

#include <string.h>

#include "port.h"
#include "stream.h"

enum { GRANULE_SIZE = 4096, MAPPED_LIMIT = 64, NAME_LIMIT = 64 * FOOTPRINT_WORDS };

const struct footprint FOOTPRINT_OF_EVERYTHING = {
    .reads = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX},
    .changes = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX},
};

/* The address that each bit stands for. The last bit takes all that find no room. */
static struct {
    size_t count;
    uintptr_t addresses[NAME_LIMIT - 1];
} *names;

static struct mappings {
    size_t count;
    bool overflowed;
    struct mapping {
        const char *contents;
        bool kept;
        uint64_t digest; /* when the step began, or mapped it */
    } granules[MAPPED_LIMIT];
} mapped[KIT_CPUS];

static struct mappings *stepping;
static struct footprint step;

void footprint_share_names(void)
{
    names = shared_allocate(sizeof *names);
}

static void note_address(uintptr_t address, bool changes)
{
    size_t bit = 0;
    while (bit < names->count && names->addresses[bit] != address)
        bit++;
    if (bit == names->count && bit < NAME_LIMIT - 1)
        names->addresses[names->count++] = address;
    (changes ? step.changes : step.reads)[bit / 64] |= UINT64_C(1) << bit % 64;
}

void footprint_note(const volatile void *start, size_t size, bool changes)
{
    for (size_t i = 0; stepping && i < size; i++)
        note_address((uintptr_t)start + i, changes);
}

void footprint_note_everything(void)
{
    step = FOOTPRINT_OF_EVERYTHING;
}

void footprint_note_protection(uint64_t pa, uint64_t size)
{
    if (size == GRANULE_SIZE)
        footprint_note(port.physical(pa, size), 1, true);
    else
        footprint_note_everything();
}

static uint64_t digest_of(const char *contents)
{
    uint64_t digest = 0;
    for (size_t offset = 0; offset < GRANULE_SIZE; offset += 8) {
        uint64_t word;
        memcpy(&word, contents + offset, 8);
        word = (word + offset) * UINT64_C(0x9e3779b97f4a7c15);
        digest += (word ^ word >> 29) * (2 * offset + 1);
    }
    return digest;
}

void footprint_map(uint64_t pa, bool kept)
{
    struct mappings *own = &mapped[kit_cpu()];
    const char *contents = port.physical(pa - pa % GRANULE_SIZE, GRANULE_SIZE);
    if (!contents || !(kept || stepping))
        return;
    for (size_t i = 0; i < own->count; i++) {
        if (own->granules[i].contents == contents) {
            own->granules[i].kept |= kept;
            return;
        }
    }
    if (own->count == MAPPED_LIMIT)
        own->overflowed = true;
    else
        own->granules[own->count++] =
            (struct mapping){contents, kept, stepping ? digest_of(contents) : 0};
}

void footprint_unmap_all(void)
{
    mapped[kit_cpu()].count = 0;
    mapped[kit_cpu()].overflowed = false;
}

void footprint_forget(const void *contents)
{
    for (struct mappings *own = mapped; own < mapped + KIT_CPUS; own++) {
        for (size_t i = 0; i < own->count; i++) {
            if (own->granules[i].contents != contents)
                continue;
            own->granules[i] = own->granules[--own->count];
            break;
        }
    }
    footprint_note_everything();
}

void footprint_begin(unsigned cpu)
{
    stepping = &mapped[cpu];
    step = (struct footprint){0};
    for (size_t i = 0; i < stepping->count; i++)
        stepping->granules[i].digest = digest_of(stepping->granules[i].contents);
}

struct footprint footprint_end(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < stepping->count; i++) {
        const struct mapping *granule = &stepping->granules[i];
        note_address((uintptr_t)granule->contents, digest_of(granule->contents) != granule->digest);
        if (granule->kept)
            stepping->granules[kept++] = *granule;
    }
    stepping->count = kept;
    if (stepping->overflowed)
        footprint_note_everything();
    stepping = NULL;
    return step;
}

bool footprints_commute(const struct footprint *a, const struct footprint *b)
{
    for (size_t i = 0; i < FOOTPRINT_WORDS; i++)
        if (a->changes[i] & (b->reads[i] | b->changes[i]) || b->changes[i] & a->reads[i])
            return false;
    return true;
}
