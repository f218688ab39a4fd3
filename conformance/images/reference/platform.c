/* The reference RMM's platform on QEMU's `virt` board, under TF-A. */
#include <string.h>

#include "entry.h"
#include "rmm/rmm.h"

#define UART_DATA ((volatile uint32_t *)0x09000000)
#define EL3_BOOT_COMPLETE 0xc40001cfu
#define EL3_REQUEST_COMPLETE 0xc400018fu

enum { EL3_ARGUMENTS = 8, EL3_RESULTS = 5 };

/* EL3 answers each report with the Host's next call. */
void serve_host(void)
{
    uint64_t x[GENERAL_REGISTERS] = {EL3_BOOT_COMPLETE};
    for (;;) {
        call_el3(x);
        memset(&x[EL3_ARGUMENTS], 0, sizeof x - EL3_ARGUMENTS * sizeof *x);
        rmm_handle_call(x);
        for (unsigned i = EL3_RESULTS; i > 0; i--)
            x[i] = x[i - 1];
        x[0] = EL3_REQUEST_COMPLETE;
    }
}

uint64_t platform_call_monitor(uint32_t function, uint64_t argument)
{
    uint64_t x[EL3_ARGUMENTS] = {function, argument};
    call_el3(x);
    return x[0];
}

static void *mapped(enum pas pas, uint64_t pa)
{
    return (void *)(pas == PAS_NS ? pa + NS_WINDOW : pa);
}

void *platform_map(enum pas pas, uint64_t granule)
{
    return mapped(pas, granule);
}

bool platform_read(enum pas pas, uint64_t pa, void *buffer, size_t size)
{
    return copy_guarded(buffer, mapped(pas, pa), size);
}

bool platform_write(enum pas pas, uint64_t pa, const void *buffer, size_t size)
{
    return copy_guarded(mapped(pas, pa), buffer, size);
}

void platform_barrier(void)
{
    EXECUTE("dsb ish");
}

void platform_invalidate_stage2(unsigned vmid, uint64_t ipa, uint64_t size)
{
    (void)ipa, (void)size;
    const uint64_t before = READ_REGISTER(vttbr_el2);
    WRITE_REGISTER(vttbr_el2, (uint64_t)vmid << 48);
    EXECUTE("isb; tlbi vmalls12e1is; dsb ish");
    WRITE_REGISTER(vttbr_el2, before);
    EXECUTE("isb");
}

void platform_lock(struct lock *lock)
{
    while (__atomic_test_and_set(&lock->held, __ATOMIC_ACQUIRE))
        continue;
}

void platform_unlock(struct lock *lock)
{
    if (!lock->held)
        platform_panic("released a lock that nobody holds");
    __atomic_clear(&lock->held, __ATOMIC_RELEASE);
}

static void print(const char *text)
{
    for (; *text; text++)
        *UART_DATA = (uint8_t)*text;
}

void platform_panic(const char *reason)
{
    print("PANIC: ");
    print(reason);
    print("\n");
    for (;;)
        EXECUTE("wfi");
}

void unexpected_exception(void)
{
    platform_panic("the RMM took an exception that it did not expect");
}
