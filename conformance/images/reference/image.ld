/* Where TF-A's platform for QEMU loads an RMM. Data that is written often has pages of its own. */
ENTRY(boot)
SECTIONS
{
    . = 0x40100000;
    .text : { *(.text.boot) *(.text*) }
    .rodata : { *(.rodata*) }
    . = ALIGN(0x1000);
    .data : { *(.data*) }
    .bss (NOLOAD) : ALIGN(16) { bss_start = .; *(.bss*) *(COMMON) . = ALIGN(16); bss_end = .; }
    .stacks (NOLOAD) : { *(.stacks) }
    /DISCARD/ : { *(.note*) *(.comment) *(.eh_frame*) }
}
