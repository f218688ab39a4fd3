#include "json.h"

#include <string.h>

enum { DEPTH_LIMIT = 64, NOT_A_DIGIT = 16 };

/* The scanners take the text still to be read, and move its start past what they accept. */

static char peek(const struct json *rest)
{
    return rest->start < rest->end ? *rest->start : '\0';
}

static bool take(struct json *rest, char expected)
{
    if (peek(rest) != expected)
        return false;
    rest->start++;
    return true;
}

static bool take_text(struct json *rest, const char *text)
{
    struct json after = *rest;
    for (; *text; text++)
        if (!take(&after, *text))
            return false;
    *rest = after;
    return true;
}

static void skip_space(struct json *rest)
{
    for (char c = peek(rest); c == ' ' || c == '\t' || c == '\r'; c = peek(rest))
        rest->start++;
}

static bool take_token(struct json *rest, char expected)
{
    skip_space(rest);
    return take(rest, expected);
}

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    if (c >= 'a' && c <= 'f')
        return (unsigned)(c - 'a' + 10);
    if (c >= 'A' && c <= 'F')
        return (unsigned)(c - 'A' + 10);
    return NOT_A_DIGIT;
}

static bool skip_digits(struct json *rest)
{
    const char *first = rest->start;
    while (digit_value(peek(rest)) < 10)
        rest->start++;
    return rest->start > first;
}

static bool skip_number(struct json *rest)
{
    take(rest, '-');
    if (!take(rest, '0') && !skip_digits(rest))
        return false;
    if (take(rest, '.') && !skip_digits(rest))
        return false;
    if (!take(rest, 'e') && !take(rest, 'E'))
        return true;
    if (!take(rest, '+'))
        take(rest, '-');
    return skip_digits(rest);
}

static bool skip_string(struct json *rest)
{
    bool escaped = false;
    for (const char *at = rest->start + 1; at < rest->end && (unsigned char)*at >= ' '; at++) {
        if (*at == '"' && !escaped) {
            rest->start = at + 1;
            return true;
        }
        escaped = *at == '\\' && !escaped;
    }
    return false;
}

static bool take_value(struct json *rest, struct json *value, unsigned depth);

static bool take_key(struct json *rest, struct json *key)
{
    skip_space(rest);
    return peek(rest) == '"' && take_value(rest, key, 0) && take_token(rest, ':');
}

/* The inside of an object or an array, and its closing bracket. */
static bool skip_items(struct json *rest, char closing, unsigned depth)
{
    if (depth > DEPTH_LIMIT)
        return false;
    if (take_token(rest, closing))
        return true;
    do {
        struct json item;
        if ((closing == '}' && !take_key(rest, &item)) || !take_value(rest, &item, depth))
            return false;
    } while (take_token(rest, ','));
    return take_token(rest, closing);
}

static bool take_value(struct json *rest, struct json *value, unsigned depth)
{
    skip_space(rest);
    value->start = rest->start;
    bool valid;
    if (peek(rest) == '"')
        valid = skip_string(rest);
    else if (take(rest, '{'))
        valid = skip_items(rest, '}', depth + 1);
    else if (take(rest, '['))
        valid = skip_items(rest, ']', depth + 1);
    else
        valid = take_text(rest, "true") || take_text(rest, "false") || take_text(rest, "null") ||
                skip_number(rest);
    value->end = rest->start;
    return valid;
}

static bool take_unsigned(struct json *rest, unsigned base, uint64_t *number)
{
    const char *first = rest->start;
    *number = 0;
    for (unsigned digit; (digit = digit_value(peek(rest))) < base; rest->start++) {
        if (*number > (UINT64_MAX - digit) / base)
            return false;
        *number = *number * base + digit;
    }
    return rest->start > first;
}

bool json_parse_object(const char *text, size_t length, struct json *object)
{
    struct json rest = {text, text + length};
    if (!take_value(&rest, object, 0) || peek(object) != '{')
        return false;
    skip_space(&rest);
    return rest.start == rest.end;
}

struct json json_member(struct json object, const char *key)
{
    struct json name, value;
    take(&object, '{');
    while (take_key(&object, &name) && take_value(&object, &value, 0)) {
        if (json_is_string(name, key))
            return value;
        take_token(&object, ',');
    }
    return (struct json){object.end, object.end};
}

bool json_is_string(struct json value, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(value.end - value.start) == length + 2 && *value.start == '"' &&
           memcmp(value.start + 1, text, length) == 0;
}

bool json_word(struct json value, uint64_t *word)
{
    if (take_text(&value, "\"0x") || take_text(&value, "\"0X"))
        return take_unsigned(&value, 16, word) && take(&value, '"');

    bool negative = take(&value, '-');
    if (!take_unsigned(&value, 10, word) || value.start != value.end)
        return false;
    if (negative && *word > UINT64_C(1) << 63)
        return false;
    if (negative)
        *word = -*word;
    return true;
}

bool json_words(struct json array, uint64_t *words, size_t limit, size_t *count)
{
    if (!take(&array, '['))
        return false;
    for (*count = 0; !take_token(&array, ']'); take_token(&array, ',')) {
        struct json item;
        if (*count == limit || !take_value(&array, &item, 0) || !json_word(item, &words[*count]))
            return false;
        ++*count;
    }
    return true;
}
