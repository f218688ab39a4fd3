#include <stdint.h>
#include <string.h>

typedef uint64_t __attribute__((may_alias)) word;

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    size_t done = 0;
    if (((uintptr_t)to | (uintptr_t)from) % sizeof(word) == 0)
        for (; done + sizeof(word) <= size; done += sizeof(word))
            *(word *)((char *)to + done) = *(const word *)((const char *)from + done);
    for (; done < size; done++)
        ((char *)to)[done] = ((const char *)from)[done];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    size_t done = 0;
    if ((uintptr_t)to % sizeof(word) == 0)
        for (; done + sizeof(word) <= size; done += sizeof(word))
            *(word *)((char *)to + done) = (uint8_t)byte * UINT64_C(0x0101010101010101);
    for (; done < size; done++)
        ((char *)to)[done] = (char)byte;
    return to;
}

int memcmp(const void *one, const void *other, size_t size)
{
    const unsigned char *left = one, *right = other;
    for (size_t i = 0; i < size; i++)
        if (left[i] != right[i])
            return left[i] - right[i];
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}
