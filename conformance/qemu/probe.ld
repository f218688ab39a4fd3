/* The page at the start holds all that runs during an attempt. arch/qemu.py knows these places. */
ENTRY(start)

SECTIONS {
    . = 0x48000000;
    .attempt : { *(.attempt) }
    .text : ALIGN(0x1000) { *(.text*) *(.rodata*) }

    level1_table = 0x48010000;
    level2_table = 0x48011000;
    level3_table = 0x48012000;
    stack_top = 0x48020000;
    experiments = 0x48100000;
}
