#include "rmm/token.h"

#include <string.h>

#include "rmm/realm.h"

enum { TAG_SIGNED = 18 };
enum { CLAIM_CHALLENGE = 10, CLAIM_PERSONALIZATION = 44235, CLAIM_HASH, CLAIM_KEY };
enum { CLAIM_INITIAL = 44238, CLAIM_EXTENSIBLE, CLAIM_KEY_HASH, CLAIM_COUNT = 7 };

const struct token TOKEN_NO_CLAIMS = {.bytes = {0xa0}, .size = 1};

static void append(struct token *out, const void *bytes, size_t size)
{
    memcpy(&out->bytes[out->size], bytes, size);
    out->size += size;
}

void token_head(struct token *out, unsigned type, size_t argument)
{
    const uint8_t bytes[] = {(uint8_t)(type << 5 | 25), (uint8_t)(argument >> 8), (uint8_t)argument};
    append(out, bytes, sizeof bytes);
}

void token_string(struct token *out, unsigned type, const void *bytes, size_t size)
{
    token_head(out, type, size);
    append(out, bytes, size);
}

static void entry(struct token *out, unsigned label, unsigned type, const void *bytes, size_t size)
{
    token_head(out, CBOR_NUMBER, label);
    token_string(out, type, bytes, size);
}

void token_sign(struct token *out, const struct token *claims)
{
    struct token signed_claims = {0};
    token_head(&signed_claims, CBOR_TAG, TAG_SIGNED);
    token_head(&signed_claims, CBOR_ARRAY, 4);
    token_head(&signed_claims, CBOR_BYTES, 0);
    token_head(&signed_claims, CBOR_MAP, 0);
    token_string(&signed_claims, CBOR_BYTES, claims->bytes, claims->size);
    token_head(&signed_claims, CBOR_BYTES, 0);
    token_string(out, CBOR_BYTES, signed_claims.bytes, signed_claims.size);
}

struct token token_claims(const uint64_t *challenge, const struct realm *realm, unsigned further)
{
    static const struct {
        char name[8];
        size_t size;
    } hashes[] = {[HASH_SHA_256] = {"sha-256", 32}, [HASH_SHA_512] = {"sha-512", 64}};
    static const uint8_t key[] = {0xa1, 0x01, 0x02}; /* Its type, an elliptic curve, and no more. */
    const struct measurements *measurements = &realm->measurements;
    const uint64_t *personalization = realm->personalization;
    const char *hash = hashes[measurements->algorithm].name;
    size_t size = hashes[measurements->algorithm].size;

    struct token claims = {0};
    token_head(&claims, CBOR_MAP, CLAIM_COUNT + further);
    entry(&claims, CLAIM_CHALLENGE, CBOR_BYTES, challenge, CHALLENGE_WORDS * 8);
    entry(&claims, CLAIM_PERSONALIZATION, CBOR_BYTES, personalization, PERSONALIZATION_WORDS * 8);
    entry(&claims, CLAIM_HASH, CBOR_TEXT, hash, strlen(hash));
    entry(&claims, CLAIM_KEY, CBOR_BYTES, key, sizeof key);
    entry(&claims, CLAIM_KEY_HASH, CBOR_TEXT, hash, strlen(hash));
    entry(&claims, CLAIM_INITIAL, CBOR_BYTES, measurements->slots[INITIAL_SLOT], size);
    token_head(&claims, CBOR_NUMBER, CLAIM_EXTENSIBLE);
    token_head(&claims, CBOR_ARRAY, MEASUREMENT_SLOTS - 1);
    for (unsigned slot = INITIAL_SLOT + 1; slot < MEASUREMENT_SLOTS; slot++)
        token_string(&claims, CBOR_BYTES, measurements->slots[slot], size);
    return claims;
}
