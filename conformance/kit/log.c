#include "log.h"

#include <string.h>

#include "port.h"
#include "stream.h"

static char line[8192];
static size_t line_length;

static void append(const char *text)
{
    size_t length = strlen(text);
    if (length > sizeof line - line_length)
        kit_panic("a log line is too long");
    memcpy(line + line_length, text, length);
    line_length += length;
}

static void append_number(uint64_t value, unsigned base)
{
    char digits[24];
    char *first = digits + sizeof digits - 1;
    *first = '\0';
    do {
        *--first = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    append(first);
}

static void append_word(uint64_t value)
{
    append("\"0x");
    append_number(value, 16);
    append("\"");
}

/* A member or an element needs a comma unless it comes first. */
static void separate(void)
{
    char last = line[line_length - 1];
    append(last == '{' || last == '[' || last == ':' ? "" : ",");
}

static void open_string(void)
{
    separate();
    append("\"");
}

static void append_string(const char *text)
{
    open_string();
    append(text);
    append("\"");
}

static void append_key(const char *key)
{
    open_string();
    append(key);
    append("\":");
}

static void begin(const char *key, const char *text)
{
    line_length = 0;
    append("{");
    log_text(key, text);
}

void log_count(const char *key, unsigned value)
{
    append_key(key);
    append_number(value, 10);
}

void log_event(const char *name)
{
    begin("event", name);
}

void log_cpu_event(const char *name, unsigned cpu)
{
    log_event(name);
    log_count("cpu", cpu);
}

void log_control(const char *name)
{
    begin("control", name);
}

void log_word(const char *key, uint64_t value)
{
    append_key(key);
    append_word(value);
}

void log_flag(const char *key, bool value)
{
    append_key(key);
    append(value ? "true" : "false");
}

void log_text(const char *key, const char *text)
{
    append_key(key);
    append_string(text);
}

void log_open(const char *key, char bracket)
{
    if (key)
        append_key(key);
    separate();
    append((char[]){bracket, '\0'});
}

void log_close(char bracket)
{
    append((char[]){bracket, '\0'});
}

void log_words(const char *key, const uint64_t *words, size_t count)
{
    log_open(key, '[');
    for (size_t i = 0; i < count; i++) {
        separate();
        append_word(words[i]);
    }
    log_close(']');
}

void log_registers(const uint64_t *x, size_t count)
{
    log_words("x", x, count);
}

void log_end(void)
{
    append("}\n");
    stream_write(line, line_length);
}

const char *pas_name(enum kit_pas pas)
{
    static const char *const names[] = {"secure", "ns", "root", "realm"};
    return names[pas];
}

static void log_memory(void)
{
    log_open("memory", '[');
    for (size_t i = 0; i < port.memory_count; i++) {
        log_open(NULL, '{');
        log_word("base", port.memory[i].base);
        log_word("size", port.memory[i].size);
        if (port.memory[i].pas != KIT_PAS_NS)
            log_text("pas", pas_name(port.memory[i].pas));
        log_close('}');
    }
    log_close(']');
}

static void log_range(uint64_t base, uint64_t size)
{
    log_word("base", base);
    log_word("size", size);
}

static void log_devices(const struct port_devices *devices)
{
    log_open("devices", '{');
    log_open("memory", '[');
    log_open(NULL, '{');
    log_range(devices->memory_base, devices->memory_size);
    append("}]");

    log_open("smmus", '[');
    log_open(NULL, '{');
    log_word("base", devices->smmu);
    log_count("stream_bits", devices->stream_bits);
    append("}]");

    log_open("root_ports", '[');
    for (size_t i = 0; i < devices->root_port_count; i++) {
        log_open(NULL, '{');
        log_word("host_bridge", devices->host_bridge);
        log_word("id", devices->root_ports[i]);
        log_word("smmu", devices->smmu);
        log_close('}');
    }
    log_close(']');

    log_open("functions", '[');
    for (size_t i = 0; i < devices->function_count; i++) {
        log_open(NULL, '{');
        log_word("id", devices->functions[i].id);
        log_range(devices->functions[i].base, devices->functions[i].size);
        log_close('}');
    }
    append("]}");
}

static void append_strings(const char *const *texts)
{
    for (; *texts; texts++)
        append_string(*texts);
}

static void log_event_names(void)
{
    static const char *const always[] = {"write", "read", "probe", "crash", "hang", NULL};
    static const char *const rmm[] = {"call", "return", "realm", "realm_call", "realm_abort",
                                      "irq", "realm_read", "realm_write", "race", "join", NULL};
    static const char *const monitor[] = {"el3_call",  "el3_return", "gpt_lock", "gpt_unlock",
                                          "gpt_write", "gpt_tlbi",   "flush",    NULL};
    log_open("events", '[');
    append_strings(always);
    if (port.rmm)
        append_strings(rmm);
    if (port.rmm && port.rmm->system_register)
        append_strings((const char *const[]){"realm_instruction", "fiq", "serror", NULL});
    if (port.el3_call)
        append_strings(monitor);
    if (port.design || port_devices())
        append_strings((const char *const[]){"agent", NULL});
    log_close(']');
}

void log_header(void)
{
    begin("log", "realmcheck/1");
    if (port.rmm)
        log_text("rmi", port.rmm->version);
    log_memory();
    if (port.rmm) {
        log_word("features", port.rmm->features);
        if (port.rmm->edition) {
            log_text("edition", port.rmm->edition);
            log_words("more_features", port.rmm->more_features, 4);
        } else {
            log_count("rec_aux", port.rmm->rec_aux);
        }
        log_count("vmid_bits", port.rmm->vmid_bits);
        log_flag("keeps_registers", true);
    }
    if (port_devices())
        log_devices(port_devices());
    if (port.design)
        log_text("design", port.design->name);
    log_event_names();
    log_end();
}
