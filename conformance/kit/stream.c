#define _DEFAULT_SOURCE
#include "stream.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
    atomic_uint_least64_t lines_read;
    atomic_bool waiting;
    bool input_ended;
    size_t input_start, input_end, output_length;
    char input[STREAM_LINE_LIMIT];
    char output[STREAM_LINE_LIMIT];
} *stream;

static struct {
    size_t length; /* beyond the size of `text` if some was lost */
    char text[64 * STREAM_LINE_LIMIT];
} *capture;
static bool capturing;

static int output_file;

static _Noreturn void fail(const char *action)
{
    perror(action);
    _exit(1);
}

/* After a failed read or write: returns when it is worth trying again. */
static void await_retry(int file, short event, const char *action)
{
    if (errno == EAGAIN)
        poll(&(struct pollfd){.fd = file, .events = event}, 1, -1);
    else if (errno != EINTR)
        fail(action);
}

void *shared_allocate(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fail("target: allocating shared memory");
    return memory;
}

void stream_open(void)
{
    stream = shared_allocate(sizeof *stream);
    output_file = dup(STDOUT_FILENO);
    if (output_file < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        fail("target: taking over standard output");
}

void stream_flush(void)
{
    stream->waiting = true;
    for (size_t done = 0; done < stream->output_length;) {
        ssize_t count = write(output_file, stream->output + done, stream->output_length - done);
        if (count >= 0)
            done += (size_t)count;
        else
            await_retry(output_file, POLLOUT, "target: writing the log");
    }
    stream->output_length = 0;
    stream->waiting = false;
}

void stream_capture(void)
{
    if (!capture)
        capture = shared_allocate(sizeof *capture);
    capture->length = 0;
    capturing = true;
}

const char *stream_end_capture(size_t *length)
{
    capturing = false;
    *length = capture->length;
    return capture->length < sizeof capture->text ? capture->text : NULL;
}

void stream_write(const char *bytes, size_t length)
{
    if (capturing) {
        if (capture->length + length < sizeof capture->text)
            memcpy(capture->text + capture->length, bytes, length);
        capture->length += length;
        return;
    }
    for (size_t part; length > 0; bytes += part, length -= part) {
        part = length < sizeof stream->output ? length : sizeof stream->output;
        if (part > sizeof stream->output - stream->output_length)
            stream_flush();
        memcpy(stream->output + stream->output_length, bytes, part);
        stream->output_length += part;
    }
}

static size_t unread(void)
{
    return stream->input_end - stream->input_start;
}

/* Adds input to what is unread, which must not fill the buffer. False at the end of input. */
static bool refill(void)
{
    if (stream->input_ended)
        return false;
    stream_flush(); /* A driver in lock step sends nothing until it has the answers. */

    size_t kept = unread();
    memmove(stream->input, stream->input + stream->input_start, kept);
    stream->waiting = true;
    ssize_t count;
    while ((count = read(STDIN_FILENO, stream->input + kept, sizeof stream->input - kept)) < 0)
        await_retry(STDIN_FILENO, POLLIN, "target: reading stimuli");
    stream->waiting = false;

    stream->input_start = 0;
    stream->input_end = kept + (size_t)count;
    stream->input_ended = count == 0;
    return count > 0;
}

bool stream_has_input(void)
{
    return unread() > 0 || refill();
}

const char *stream_read_line(size_t *length)
{
    bool overlong = false;
    const char *newline;
    while (!(newline = memchr(stream->input + stream->input_start, '\n', unread()))) {
        if (unread() == sizeof stream->input) {
            overlong = true;
            stream->input_start = stream->input_end;
        }
        if (!refill())
            break;
    }
    if (unread() == 0 && !overlong)
        return NULL;

    const char *line = stream->input + stream->input_start;
    size_t taken = newline ? (size_t)(newline - line) : unread();
    stream->input_start += taken + (newline != NULL);
    stream->lines_read++;
    *length = overlong ? STREAM_LINE_LIMIT : taken;
    return line;
}

uint64_t stream_lines_read(void)
{
    return stream->lines_read;
}

bool stream_is_waiting(void)
{
    return stream->waiting;
}
