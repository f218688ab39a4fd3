/*
 * Buffered standard input and output, shared by the supervisor and the worker that runs a trace.
 * When a worker dies, the supervisor still has the lines it wrote and those it had not read.
 */
#ifndef KIT_STREAM_H
#define KIT_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STREAM_LINE_LIMIT = 65536 };

/* Zeroed memory that stays shared across fork. */
void *shared_allocate(size_t size);

/* Takes standard output for the protocol. Whatever firmware prints goes to standard error. */
void stream_open(void);

/* Waits until there is input; false at its end. */
bool stream_has_input(void);

/*
 * The next line, without its newline and valid until the next read; NULL at the end of input.
 * An overlong line is skipped, and reported with a length of STREAM_LINE_LIMIT.
 */
const char *stream_read_line(size_t *length);

void stream_write(const char *bytes, size_t length);
void stream_flush(void);

/* Keeps what is written from now on, here and in later forks, instead of printing it. */
void stream_capture(void);
/* What was kept, valid until the next capture; NULL if it was too much. */
const char *stream_end_capture(size_t *length);

/* For the watchdog: how many lines were read, and whether the driver is being waited for. */
uint64_t stream_lines_read(void);
bool stream_is_waiting(void);

#endif
