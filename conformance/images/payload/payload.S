/*
 * The Host of a firmware image, at Non-secure EL2 with its MMU off. It runs wherever it is put.
 * The driver, targets/image/host.py, starts a CPU at `prepare` or `serve` with SP at a list of
 * commands, and has a breakpoint at `idle`.
 */

/* A command is its kind, its outcome, and x0 to x17. */
#define KIND 0
#define OUTCOME 8
#define X(n) (16 + 8 * (n))
#define COMMAND_SIZE X(18)
#define CALL 1
#define READ 2
#define WRITE 3
#define INTERRUPT 4
/* Any other outcome is the syndrome of an exception. */
#define DONE 1

#define GICD_CTLR 0x08000000
#define GICD_ROUTING_AND_GROUP_1 0x12
#define GICR_ISENABLER0 0x080b0100
#define GICR_SHIFT 17
#define NO_INTERRUPT 1020

        .text
vectors:
        .rept 16
        .balign 0x80
        mrs     x20, esr_el2
        b       next
        .endr

        .org 0x800
prepare:
        adr     x0, vectors
        msr     vbar_el2, x0
        /* SGI 0 is to stop a Realm. Here it stays masked. */
        ldr     x0, =GICD_CTLR
        mov     w1, #GICD_ROUTING_AND_GROUP_1
        str     w1, [x0]
        mrs     x1, mpidr_el1
        and     x1, x1, #0xff
        ldr     x0, =GICR_ISENABLER0
        add     x0, x0, x1, lsl #GICR_SHIFT
        mov     w1, #1
        str     w1, [x0]
        mov     x0, #0xf
        msr     icc_sre_el2, x0
        isb
        mov     x0, #0xff
        msr     icc_pmr_el1, x0
        msr     icc_igrpen1_el1, x1
        isb
        b       serve
        .ltorg

        .org 0x900
serve:
        mov     x20, #DONE
        ldp     x0, x1, [sp, #X(0)]
        ldr     x2, [sp, #KIND]
        cbz     x2, idle
        cmp     x2, #CALL
        b.eq    call
        cmp     x2, #READ
        b.eq    read
        cmp     x2, #WRITE
        b.eq    write
        cmp     x2, #INTERRUPT
        b.eq    interrupt
        /* What is left has every CPU forget its translations, with their GPT entries. */
        tlbi    alle1is
        tlbi    alle2is
        dsb     sy
        isb
next:
        str     x20, [sp, #OUTCOME]
        add     sp, sp, #COMMAND_SIZE
        b       serve

read:
        ldr     x1, [x0]
        str     x1, [sp, #X(1)]
        b       next

write:
        str     x1, [x0]
        b       next

interrupt:
        msr     icc_sgi1r_el1, x0
        isb
        b       next

        .macro  pairs instruction
        \instruction x0, x1, [sp, #X(0)]
        \instruction x2, x3, [sp, #X(2)]
        \instruction x4, x5, [sp, #X(4)]
        \instruction x6, x7, [sp, #X(6)]
        \instruction x8, x9, [sp, #X(8)]
        \instruction x10, x11, [sp, #X(10)]
        \instruction x12, x13, [sp, #X(12)]
        \instruction x14, x15, [sp, #X(14)]
        \instruction x16, x17, [sp, #X(16)]
        .endm

call:
        pairs   ldp
        smc     #0
        pairs   stp
        mov     x20, #DONE
        mrs     x0, icc_iar1_el1
        cmp     x0, #NO_INTERRUPT
        b.hs    next
        msr     icc_eoir1_el1, x0
        b       next

        /* QEMU runs a page with a breakpoint one instruction at a time. */
        .org 0x1000
idle:
        b       idle
