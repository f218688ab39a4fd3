/* Writes the log. A line is begun, given members, and reaches the output whole at log_end. */
#ifndef KIT_LOG_H
#define KIT_LOG_H

#include "kit.h"

void log_header(void);

void log_event(const char *name);
void log_cpu_event(const char *name, unsigned cpu);
void log_control(const char *name);

void log_word(const char *key, uint64_t value);
void log_count(const char *key, unsigned value);
void log_flag(const char *key, bool value);
/* `text` must need no escaping. */
void log_text(const char *key, const char *text);
void log_words(const char *key, const uint64_t *words, size_t count);
void log_registers(const uint64_t *x, size_t count);
/* An array or an object, as a member or, without a key, as an element. */
void log_open(const char *key, char bracket);
void log_close(char bracket);

void log_end(void);

const char *pas_name(enum kit_pas pas);

#endif
