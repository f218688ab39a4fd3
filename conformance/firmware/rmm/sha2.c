#include "rmm/sha2.h"

#include <stdint.h>
#include <string.h>

/* The fractional bits of the first primes' square and cube roots. SHA-256 has the upper halves. */
static const uint64_t initial_state[8] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};
static const uint64_t round_constants[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
};

struct variant {
    unsigned bits, rounds;
    /* Of the functions on the schedule, whose last is a shift, and of those on the state. */
    unsigned schedule[2][3], state[2][3];
};

static const struct variant sha_256 = {
    32, 64, {{7, 18, 3}, {17, 19, 10}}, {{2, 13, 22}, {6, 11, 25}}};
static const struct variant sha_512 = {
    64, 80, {{1, 8, 7}, {19, 61, 6}}, {{28, 34, 39}, {14, 18, 41}}};

/* In SHA-256, only the low half of the result is meaningful. */
static inline uint64_t rotated(uint64_t word, unsigned count, unsigned bits)
{
    return word >> count | word << (bits - count);
}

static inline uint64_t stirred(uint64_t word, const unsigned *counts, unsigned bits)
{
    return rotated(word, counts[0], bits) ^ rotated(word, counts[1], bits);
}

static void compress(const struct variant *v, uint64_t *state, const uint8_t *block)
{
    const unsigned bits = v->bits;
    const uint64_t mask = UINT64_MAX >> (64 - bits);
    uint64_t w[80] = {0}, s[8];
    for (unsigned i = 0; i < 2 * bits; i++)
        w[i / (bits / 8)] = w[i / (bits / 8)] << 8 | block[i];
    for (unsigned i = 16; i < v->rounds; i++) {
        uint64_t far = stirred(w[i - 15], v->schedule[0], bits) ^ w[i - 15] >> v->schedule[0][2];
        uint64_t near = stirred(w[i - 2], v->schedule[1], bits) ^ w[i - 2] >> v->schedule[1][2];
        w[i] = (w[i - 16] + far + w[i - 7] + near) & mask;
    }

    memcpy(s, state, sizeof s);
    for (unsigned i = 0; i < v->rounds; i++) {
        uint64_t of_a = stirred(s[0], v->state[0], bits) ^ rotated(s[0], v->state[0][2], bits);
        uint64_t of_e = stirred(s[4], v->state[1], bits) ^ rotated(s[4], v->state[1][2], bits);
        uint64_t choice = (s[4] & s[5]) ^ (~s[4] & s[6]);
        uint64_t majority = (s[0] & s[1]) ^ (s[0] & s[2]) ^ (s[1] & s[2]);
        uint64_t sum = s[7] + of_e + choice + (round_constants[i] >> (64 - bits)) + w[i];
        const uint64_t next[8] = {
            (sum + of_a + majority) & mask, s[0], s[1], s[2], (s[3] + sum) & mask, s[4], s[5], s[6],
        };
        memcpy(s, next, sizeof s);
    }
    for (unsigned i = 0; i < 8; i++)
        state[i] = (state[i] + s[i]) & mask;
}

void sha2(bool is_512, const void *message, size_t size, void *digest)
{
    const struct variant *v = is_512 ? &sha_512 : &sha_256;
    const size_t word = v->bits / 8, block = 16 * word, rest = size % block;
    uint64_t state[8];
    for (unsigned i = 0; i < 8; i++)
        state[i] = initial_state[i] >> (64 - v->bits);
    for (size_t at = 0; at < size - rest; at += block)
        compress(v, state, (const uint8_t *)message + at);

    /* A one, zeros, and the length in bits, which has two words. */
    uint8_t tail[256] = {0};
    const size_t end = (rest + 2 * word) / block * block + block;
    memcpy(tail, (const uint8_t *)message + size - rest, rest);
    tail[rest] = 0x80;
    for (unsigned i = 0; i < 8; i++)
        tail[end - 1 - i] = (uint8_t)((uint64_t)size * 8 >> 8 * i);
    for (size_t at = 0; at < end; at += block)
        compress(v, state, tail + at);

    memset(digest, 0, SHA2_DIGEST_SIZE);
    for (size_t i = 0; i < 8 * word; i++)
        ((uint8_t *)digest)[i] = (uint8_t)(state[i / word] >> 8 * (word - 1 - i % word));
}
