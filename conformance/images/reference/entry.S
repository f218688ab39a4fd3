/* The reference RMM at Realm EL2: its boot, its vectors, and the ways to EL3 and into a Realm. */
#include "entry.h"

#define MOST_CPUS 32
#define STACK_SHIFT 15

/* Blocks of 1 GB: accessed, inner shareable, and with the bit that EL2 must set. */
#define BLOCK 0x741
#define DEVICE (1 << 2)
#define NON_SECURE (1 << 5)
#define NEVER_EXECUTED (1 << 54)
/* Write-back memory, and devices. */
#define MAIR 0x00ff
/* 33 bits in and 48 out, with write-back shareable walks. */
#define TCR 0x8085351f
/* The MMU and both caches. */
#define SCTLR 0x30c51835

        .section .text.boot, "ax"
        .global boot
/* EL3 starts each CPU here with its number in x0, and the first one alone. */
boot:
        ldr     x1, =stacks + (1 << STACK_SHIFT)
        add     x1, x1, x0, lsl #STACK_SHIFT
        mov     sp, x1
        adr     x1, vectors
        msr     vbar_el2, x1
        msr     hcr_el2, xzr
        mov     x1, #MAIR
        msr     mair_el2, x1
        ldr     x1, =TCR
        msr     tcr_el2, x1
        ldr     x1, =table
        msr     ttbr0_el2, x1
        isb
        tlbi    alle2
        dsb     sy
        ldr     x1, =SCTLR
        msr     sctlr_el2, x1
        isb

        ldr     x1, =to_be_zeroed
        ldp     x2, x3, [x1]
        stp     xzr, xzr, [x1]
1:      cmp     x2, x3
        b.hs    serve_host
        stp     xzr, xzr, [x2], #16
        b       1b

        .text
        .global call_el3
call_el3:
        str     x0, [sp, #-16]!
        ldp     x6, x7, [x0, #48]
        ldp     x4, x5, [x0, #32]
        ldp     x2, x3, [x0, #16]
        ldp     x0, x1, [x0]
        smc     #0
        ldr     x8, [sp], #16
        stp     x0, x1, [x8]
        stp     x2, x3, [x8, #16]
        stp     x4, x5, [x8, #32]
        stp     x6, x7, [x8, #48]
        ret

        .global copy_guarded
copy_guarded:
        cmp     x2, #8
        b.lo    1f
        ldr     x3, [x1], #8
        str     x3, [x0], #8
        sub     x2, x2, #8
        b       copy_guarded
1:      cbz     x2, copied
        ldrb    w3, [x1], #1
        strb    w3, [x0], #1
        sub     x2, x2, #1
        b       1b
copied:
        mov     x0, #1
        ret

own_exception:
        mrs     x3, elr_el2
        adr     x4, copy_guarded
        adr     x5, copied
        cmp     x3, x4
        ccmp    x3, x5, #2, hs
        b.hs    unexpected_exception
        mov     x0, #0
        msr     elr_el2, x30
        eret

        .macro  each instruction, base, numbers:vararg
        .irp    n, \numbers
        \instruction x\n, [\base, #8 * \n]
        .endr
        .endm
#define CALLEE_SAVED 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
#define FROM_X2 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, CALLEE_SAVED
/* Each register has its own place. That of x2 holds the address of the Realm's. */
#define FRAME 256

        .global enter_realm
enter_realm:
        sub     sp, sp, #FRAME
        each    str, sp, CALLEE_SAVED
        str     x0, [sp, #16]
        each    ldr, x0, FROM_X2, 1, 0
        eret

realm_stopped:
        ldr     x0, [sp, #16]
        each    str, x0, FROM_X2
        ldp     x2, x3, [sp]
        stp     x2, x3, [x0]
        mov     x0, x1
        each    ldr, sp, CALLEE_SAVED
        add     sp, sp, #FRAME
        ret

        .macro  vectors_to label, count
        .rept   \count
        .balign 0x80
        b       \label
        .endr
        .endm

        .balign 0x800
vectors:
        vectors_to unexpected_exception, 4
        vectors_to own_exception, 1
        vectors_to unexpected_exception, 3
        .irp    stop, STOP_SYNCHRONOUS, STOP_IRQ, STOP_FIQ, STOP_SERROR
        .balign 0x80
        stp     x0, x1, [sp]
        mov     x1, #\stop
        b       realm_stopped
        .endr
        vectors_to unexpected_exception, 4

        .section .rodata
        .balign 0x1000
/* The devices and the RAM as the Realm world has them, and then the RAM as the Host has it. */
table:
        .quad   BLOCK | DEVICE | NON_SECURE | NEVER_EXECUTED
        .quad   1 << 30 | BLOCK, 2 << 30 | BLOCK | NEVER_EXECUTED, 3 << 30 | BLOCK | NEVER_EXECUTED
        .quad   0
        .irp    gigabyte, 1, 2, 3
        .quad   \gigabyte << 30 | BLOCK | NON_SECURE | NEVER_EXECUTED
        .endr

        .data
        .balign 16
to_be_zeroed:
        .quad   bss_start, bss_end

        .section .stacks, "aw", %nobits
        .balign 16
stacks:
        .space  MOST_CPUS << STACK_SHIFT
