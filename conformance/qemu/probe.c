/*
 * A bare-metal probe for QEMU's `virt` machine. It takes experiments as data, and prints what the
 * processor did. It knows nothing of what should happen.
 */
#include <stdint.h>

#define GPTBR_EL3 "s3_6_c2_c1_4"
#define GPCBW_EL3 "s3_6_c2_c1_5"
#define GPCCR_EL3 "s3_6_c2_c1_6"
#define GPCCR_GPC (UINT64_C(1) << 16)
#define UART (*(volatile uint32_t *)0x09000000)

#define SET(name, value) __asm__ volatile("msr " name ", %0" ::"r"((uint64_t)(value)) : "memory")
#define GET(name)                                                                                  \
    ({                                                                                             \
        uint64_t value;                                                                            \
        __asm__ volatile("isb; mrs %0, " name : "=r"(value));                                      \
        value;                                                                                     \
    })

enum { WRITES = 8, NORMAL_MEMORY = 0xff, GCS_ON = 1 | 1 << 9, CLASS_SMC = 0x17 };

/* In the order of `Experiment` in arch/qemu.py. */
struct experiment {
    /* Whose registers control the translation: 1, 2 or 3. */
    uint64_t level;
    uint64_t spsr, pc, address;
    uint64_t gpccr, gptbr, gpcbw;
    uint64_t scr, hcr, hcrx;
    uint64_t sctlr, tcr, tcr2, pir, pire0;
    /* Descriptors of both kinds of table. An address of 0 ends them. */
    struct {
        uint64_t *address, value;
    } writes[WRITES];
};

extern const struct {
    uint64_t count;
    struct experiment each[];
} experiments;
extern char el3_vectors[], lower_vectors[], level1_table[];

void attempt(uint64_t address, uint64_t pc, uint64_t spsr, uint64_t gpccr, uint64_t sctlr_el3,
             uint64_t gcscr_el3);

static void print(uint64_t value, char after)
{
    int shift = 60;
    while (shift > 0 && value >> shift == 0)
        shift -= 4;
    for (; shift >= 0; shift -= 4)
        UART = "0123456789abcdef"[value >> shift & 0xf];
    UART = after;
}

/* `op1` and `el` name the level. The assembler may not know the newer registers' names. */
#define SET_TRANSLATION(op1, el, e)                                                                \
    SET("tcr_" el, (e)->tcr);                                                                      \
    SET("ttbr0_" el, level1_table);                                                                \
    SET("mair_" el, NORMAL_MEMORY);                                                                \
    SET("s3_" op1 "_c10_c2_3", (e)->pir);    /* PIR */                                             \
    SET("s3_" op1 "_c2_c5_1", (e)->address); /* GCSPR */

#define SET_LOWER_LEVEL(op1, el, e)                                                                \
    SET_TRANSLATION(op1, el, e)                                                                    \
    SET("s3_" op1 "_c2_c0_3", (e)->tcr2);   /* TCR2 */                                             \
    SET("s3_" op1 "_c10_c2_2", (e)->pire0); /* PIRE0 */                                            \
    SET("s3_" op1 "_c2_c5_0", GCS_ON);      /* GCSCR */                                            \
    SET("vbar_" el, lower_vectors);                                                                \
    SET("sctlr_" el, (e)->sctlr);

static void set_up(const struct experiment *e)
{
    SET("scr_el3", e->scr);
    SET("hcr_el2", e->hcr);
    SET("s3_4_c1_c2_2", e->hcrx); /* HCRX_EL2 */
    SET(GPTBR_EL3, e->gptbr);
    SET(GPCBW_EL3, e->gpcbw);
    SET("s3_0_c2_c5_2", GCS_ON);     /* GCSCRE0_EL1 */
    SET("s3_3_c2_c5_1", e->address); /* GCSPR_EL0 */
    if (e->level == 1) {
        SET_LOWER_LEVEL("0", "el1", e)
    } else if (e->level == 2) {
        SET_LOWER_LEVEL("4", "el2", e)
    } else {
        SET_TRANSLATION("6", "el3", e)
    }
}

/* Prints the syndrome of whatever ended the access, and two registers as they read back. */
static void run(const struct experiment *e)
{
    set_up(e);
    for (int i = 0; i < WRITES && e->writes[i].address; i++)
        *e->writes[i].address = e->writes[i].value;

    if (e->level == 3)
        attempt(e->address, e->pc, e->spsr, e->gpccr, e->sctlr, GCS_ON);
    else
        attempt(e->address, e->pc, e->spsr, e->gpccr, GET("sctlr_el3"), 0);
    uint64_t syndrome = GET("esr_el3");
    if ((syndrome >> 26 & 0x3f) == CLASS_SMC)
        syndrome = e->level == 1 ? GET("esr_el1") : GET("esr_el2");
    print(syndrome, ' ');
    SET(GPCCR_EL3, e->gpccr & ~GPCCR_GPC);
    print(GET(GPCCR_EL3) | (e->gpccr & GPCCR_GPC), ' ');
    print(GET(GPCBW_EL3), '\n');

    for (int i = 0; i < WRITES && e->writes[i].address; i++)
        *e->writes[i].address = 0;
}

void run_experiments(void)
{
    SET("vbar_el3", el3_vectors);
    print(GET("id_aa64pfr0_el1"), ' ');
    print(GET("id_aa64mmfr0_el1"), ' ');
    print(GET("s3_0_c0_c7_3"), ' ');  /* ID_AA64MMFR3_EL1 */
    print(GET("s3_0_c0_c7_4"), '\n'); /* ID_AA64MMFR4_EL1 */
    for (uint64_t i = 0; i < experiments.count; i++)
        run(&experiments.each[i]);
    for (;;)
        __asm__ volatile("wfi");
}
