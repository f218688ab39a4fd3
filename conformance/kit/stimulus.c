#include "stimulus.h"

#include <stdio.h>
#include <string.h>

#include "device_agents.h"
#include "json.h"
#include "log.h"
#include "port.h"
#include "race.h"
#include "stream.h"
#include "syndrome.h"

enum {
    KEY_WORLD = 1 << 0,
    KEY_X = 1 << 1,
    KEY_ESR = 1 << 2,
    KEY_PA = 1 << 3,
    KEY_IPA = 1 << 4,
    KEY_PAS = 1 << 5,
    KEY_VALUE = 1 << 6,
    ALIGNED = 1 << 7,
    KEY_NAME = 1 << 8,
    KEY_SCHEDULE = 1 << 9,
};

static const struct shape {
    const char *name;
    enum cpu_mode mode;
    unsigned keys;
} shapes[STIMULUS_KINDS] = {
    [STIMULUS_WRITE] = {"write", MODE_NO_CPU, KEY_PA | ALIGNED | KEY_VALUE},
    [STIMULUS_READ] = {"read", MODE_NO_CPU, KEY_PA | ALIGNED},
    [STIMULUS_PROBE] = {"probe", MODE_NO_CPU, KEY_PA | KEY_PAS},
    [STIMULUS_CALL] = {"call", MODE_IDLE, KEY_X},
    [STIMULUS_EL3_CALL] = {"el3_call", MODE_IDLE, KEY_WORLD | KEY_X},
    [STIMULUS_REALM_CALL] = {"realm_call", MODE_IN_REALM, KEY_X},
    [STIMULUS_REALM_ABORT] = {"realm_abort", MODE_IN_REALM, KEY_ESR | KEY_IPA},
    [STIMULUS_REALM_READ] = {"realm_read", MODE_IN_REALM, KEY_IPA | ALIGNED},
    [STIMULUS_REALM_WRITE] = {"realm_write", MODE_IN_REALM, KEY_IPA | ALIGNED | KEY_VALUE},
    [STIMULUS_REALM_INSTRUCTION] = {"realm_instruction", MODE_IN_REALM, KEY_ESR | KEY_X},
    [STIMULUS_IRQ] = {"irq", MODE_IN_REALM, 0},
    [STIMULUS_FIQ] = {"fiq", MODE_IN_REALM, 0},
    [STIMULUS_SERROR] = {"serror", MODE_IN_REALM, KEY_ESR},
    [STIMULUS_AGENT] = {"agent", MODE_NO_CPU, KEY_NAME | KEY_X},
    [STIMULUS_RACE] = {"race", MODE_NO_CPU, KEY_SCHEDULE},
    [STIMULUS_JOIN] = {"join", MODE_NO_CPU, 0},
};

static char complaint[256];

/* Words the problem with one member, and returns false. */
static bool complain(struct json object, const char *key, const char *expected)
{
    struct json value = json_member(object, key);
    char given[48] = "missing";
    size_t length = 0;
    for (; value.start < value.end && length < sizeof given - 1; value.start++) {
        char c = *value.start;
        given[length++] = c == '"' ? '\'' : c < ' ' || c > '~' || c == '\\' ? '?' : c;
        given[length] = '\0';
    }
    snprintf(complaint, sizeof complaint, "'%s' is %s; expected %s", key, given, expected);
    return false;
}

static bool is_supported(enum stimulus_kind kind)
{
    if (kind == STIMULUS_EL3_CALL)
        return port.el3_call != NULL;
    if (kind == STIMULUS_AGENT)
        return port.design || port_devices();
    if (kind == STIMULUS_RACE || kind == STIMULUS_JOIN)
        return port.rmm != NULL;
    if (kind == STIMULUS_REALM_INSTRUCTION || kind == STIMULUS_FIQ || kind == STIMULUS_SERROR)
        return port.rmm && port.rmm->system_register;
    return shapes[kind].mode == MODE_NO_CPU || port.rmm != NULL;
}

static bool parse_kind(struct json object, enum stimulus_kind *kind)
{
    struct json name = json_member(object, "event");
    for (*kind = 0; *kind < STIMULUS_KINDS; ++*kind)
        if (json_is_string(name, shapes[*kind].name) && is_supported(*kind))
            return true;
    return complain(object, "event", "one of the stimuli among the header's events");
}

static bool parse_word(struct json object, const char *key, uint64_t *word)
{
    return json_word(json_member(object, key), word) ||
           complain(object, key, "a 64-bit value, as a hex string or an integer");
}

static bool parse_cpu(struct json object, unsigned *cpu)
{
    _Static_assert(KIT_CPUS == 8, "the message gives the range");
    uint64_t number;
    if (!json_word(json_member(object, "cpu"), &number) || number >= KIT_CPUS)
        return complain(object, "cpu", "0 to 7");
    *cpu = (unsigned)number;
    return true;
}

static bool find_pas(struct json name, enum kit_pas *pas)
{
    for (*pas = KIT_PAS_SECURE; *pas <= KIT_PAS_REALM; ++*pas)
        if (json_is_string(name, pas_name(*pas)))
            return true;
    return false;
}

static bool parse_world(struct json object, enum kit_pas *world)
{
    bool known = find_pas(json_member(object, "world"), world);
    return (known && (*world == KIT_PAS_REALM || *world == KIT_PAS_SECURE)) ||
           complain(object, "world", "'realm' or 'secure'");
}

static const struct port_agent *find_agent(struct json name, const struct port_agent *agents, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (json_is_string(name, agents[i].name))
            return &agents[i];
    return NULL;
}

static bool parse_agent(struct json object, const struct port_agent **agent)
{
    const struct json name = json_member(object, "name");
    *agent = port.design ? find_agent(name, port.design->agents, port.design->agent_count) : NULL;
    if (!*agent && port_devices())
        *agent = find_agent(name, device_agents, DEVICE_AGENTS);
    return *agent ||
           complain(object, "name", port.design ? "one of this design's agents" : "one of the device's agents");
}

static bool parse_schedule(struct json object, const char **schedule)
{
    static char lanes[SCHEDULE_LENGTH_LIMIT + 1];
    struct json value = json_member(object, "schedule");
    if (value.start == value.end)
        return true;

    size_t length = *value.start == '"' ? strspn(value.start + 1, LANE_LETTERS) : SIZE_MAX;
    if (length > SCHEDULE_LENGTH_LIMIT || value.start + length + 2 != value.end)
        return complain(object, "schedule", "a string of at most 4000 of '" LANE_LETTERS "'");
    memcpy(lanes, value.start + 1, length);
    lanes[length] = '\0';
    *schedule = lanes;
    return true;
}

static bool parse_syndrome(struct json object, enum stimulus_kind kind, uint64_t *esr)
{
    if (!parse_word(object, "esr", esr))
        return false;
    uint64_t class = SYNDROME_CLASS(*esr);
    if (kind == STIMULUS_SERROR)
        return class == CLASS_SERROR ||
               complain(object, "esr", "the syndrome of an SError (exception class 0x2f)");
    if (kind == STIMULUS_REALM_INSTRUCTION)
        return class == CLASS_WAIT || class == CLASS_HVC || class == CLASS_SYSTEM_REGISTER ||
               complain(object, "esr", "the syndrome of a trap (exception class 1, 0x16 or 0x18)");
    return class == CLASS_DATA_ABORT || class == CLASS_INSTRUCTION_ABORT ||
           complain(object, "esr", "the syndrome of an abort (exception class 0x20 or 0x24)");
}

static bool parse_address(struct json object, unsigned keys, uint64_t *address)
{
    const char *key = keys & KEY_PA ? "pa" : "ipa";
    if (!parse_word(object, key, address))
        return false;
    return !(keys & ALIGNED) || *address % 8 == 0 || complain(object, key, "a multiple of 8");
}

static bool parse(struct json object, struct stimulus *stimulus)
{
    *stimulus = (struct stimulus){0};
    if (!parse_kind(object, &stimulus->kind))
        return false;
    unsigned keys = shapes[stimulus->kind].keys;
    stimulus->mode = shapes[stimulus->kind].mode;

    if (stimulus->mode != MODE_NO_CPU && !parse_cpu(object, &stimulus->cpu))
        return false;
    if (keys & KEY_WORLD && !parse_world(object, &stimulus->pas))
        return false;
    if (keys & KEY_NAME && !parse_agent(object, &stimulus->agent))
        return false;
    if (keys & KEY_SCHEDULE && !parse_schedule(object, &stimulus->schedule))
        return false;
    if (keys & KEY_X &&
        !json_words(json_member(object, "x"), stimulus->x, KIT_REGISTERS, &stimulus->x_count))
        return complain(object, "x", "an array of at most 31 values of 64 bits");
    if (keys & KEY_ESR && !parse_syndrome(object, stimulus->kind, &stimulus->esr))
        return false;
    if (keys & (KEY_PA | KEY_IPA) && !parse_address(object, keys, &stimulus->address))
        return false;
    if (keys & KEY_PAS && !find_pas(json_member(object, "pas"), &stimulus->pas))
        return complain(object, "pas", "'ns', 'secure', 'realm' or 'root'");
    return !(keys & KEY_VALUE) || parse_word(object, "value", &stimulus->value);
}

static bool is_blank(const char *line, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (line[i] != ' ' && line[i] != '\t' && line[i] != '\r')
            return false;
    return true;
}

enum input stimulus_read(struct stimulus *stimulus, const char **problem)
{
    const char *line;
    size_t length;
    do {
        if (!(line = stream_read_line(&length)))
            return INPUT_CLOSED;
        if (length == STREAM_LINE_LIMIT) {
            *problem = "the line is too long; expected less than 64 KiB";
            return INPUT_MALFORMED;
        }
    } while (is_blank(line, length));

    struct json object;
    if (!json_parse_object(line, length, &object)) {
        *problem = "the line is not a JSON object";
        return INPUT_MALFORMED;
    }
    if (json_is_string(json_member(object, "control"), "end"))
        return INPUT_END_OF_TRACE;
    *problem = complaint;
    return parse(object, stimulus) ? INPUT_STIMULUS : INPUT_MALFORMED;
}

void stimulus_echo(const struct stimulus *stimulus)
{
    const struct shape *shape = &shapes[stimulus->kind];
    if (shape->mode == MODE_NO_CPU)
        log_event(shape->name);
    else
        log_cpu_event(shape->name, stimulus->cpu);

    if (shape->keys & KEY_WORLD)
        log_text("world", pas_name(stimulus->pas));
    if (shape->keys & KEY_NAME)
        log_text("name", stimulus->agent->name);
    if (shape->keys & KEY_SCHEDULE)
        log_text("schedule", stimulus->schedule);
    if (shape->keys & KEY_X)
        log_registers(stimulus->x, stimulus->x_count);
    if (shape->keys & KEY_ESR)
        log_word("esr", stimulus->esr);
    if (shape->keys & (KEY_PA | KEY_IPA))
        log_word(shape->keys & KEY_PA ? "pa" : "ipa", stimulus->address);
    if (shape->keys & KEY_PAS)
        log_text("pas", pas_name(stimulus->pas));
    if (shape->keys & KEY_VALUE)
        log_word("value", stimulus->value);
}
