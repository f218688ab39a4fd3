/* Reads JSON in place: a value is the span of text that spells it. */
#ifndef KIT_JSON_H
#define KIT_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct json {
    const char *start;
    const char *end;
};

/* False unless the text is exactly one object. The functions below rely on this check. */
bool json_parse_object(const char *text, size_t length, struct json *object);

/* An absent member is an empty span, which is no kind of value. */
struct json json_member(struct json object, const char *key);

/* Escapes are not decoded: no name in the protocol needs one. */
bool json_is_string(struct json value, const char *text);

/* A hex string or an integer that fits 64 bits; a negative integer is two's complement. */
bool json_word(struct json value, uint64_t *word);

/* An array of at most `limit` words. */
bool json_words(struct json array, uint64_t *words, size_t limit, size_t *count);

#endif
