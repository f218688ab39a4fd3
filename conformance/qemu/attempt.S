/*
 * One access, at any exception level, under any GPT.
 *
 * A vector's GPT may refuse the probe's own code and page tables, or be invalid altogether. So each
 * attempt first visits the level with checks off, which leaves this page and the tables in QEMU's
 * TLB. It then turns checks on without an invalidation, and only the access itself meets them.
 */
#define GPCCR_EL3 s3_6_c2_c1_6
#define GCSCR_EL3 s3_6_c2_c5_0

    .section .attempt, "ax"

    .global el3_vectors, lower_vectors
el3_vectors:
    .org 0x200
    b caught
    .org 0x400
    b caught

/* The accesses, in the order of Sail's `Access`. A fetch goes straight to its address. */
    .org 0x480
    ldrb w9, [x0]
visit:
    svc #0
    strb wzr, [x0]
    svc #0
    udf #0
    udf #0
    .inst 0xd52b7729 /* gcspopm x9 */
    svc #0
    .inst 0xd91f0c1f /* gcsstr xzr, [x0] */
    svc #0

/* attempt(address, pc, spsr, gpccr, sctlr_el3, gcscr_el3). It uses no memory, and no stack. */
    .global attempt
attempt:
    mrs x6, sctlr_el3
    msr sctlr_el3, x4
    msr GCSCR_EL3, x5
    isb
    tlbi alle1
    tlbi alle2
    tlbi alle3
    sys #6, c8, c7, #4 /* tlbi paall */
    dsb sy
    isb
    mov x7, #0
    adr x8, visit
descend:
    msr elr_el3, x8
    msr spsr_el3, x2
    eret

caught:
    cbnz x7, finished
    mov x7, #1
    mov x8, x1
    msr GPCCR_EL3, x3
    isb
    b descend

finished:
    msr GPCCR_EL3, xzr
    msr GCSCR_EL3, xzr
    msr sctlr_el3, x6
    isb
    ret

/* Up to the next vectors, an experiment may write instructions of its own. */
    .org 0x700

    .org 0x800
lower_vectors:
    .org 0xa00
    smc #0
    .org 0xc00
    smc #0

    .text
    .global start
start:
    ldr x0, =stack_top
    mov sp, x0
    b run_experiments
