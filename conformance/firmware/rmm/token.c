#include "rmm/token.h"

#include <string.h>

enum { CBOR_NUMBER, CBOR_BYTES = 2, CBOR_TEXT, CBOR_ARRAY, CBOR_MAP, CBOR_TAG };
enum { TAG_SIGNED = 18, TAG_COLLECTION = 399, PART_PLATFORM = 44234, PART_REALM = 44241 };
enum { CLAIM_CHALLENGE = 10, CLAIM_PERSONALIZATION = 44235, CLAIM_HASH, CLAIM_KEY };
enum { CLAIM_INITIAL = 44238, CLAIM_EXTENSIBLE, CLAIM_KEY_HASH, CLAIM_COUNT = 7 };

static void append(struct token *out, const void *bytes, size_t size)
{
    memcpy(&out->bytes[out->size], bytes, size);
    out->size += size;
}

/* Always in the form that has 16 bits for its argument. */
static void head(struct token *out, unsigned type, size_t argument)
{
    const uint8_t bytes[] = {(uint8_t)(type << 5 | 25), (uint8_t)(argument >> 8), (uint8_t)argument};
    append(out, bytes, sizeof bytes);
}

static void string(struct token *out, unsigned type, const void *bytes, size_t size)
{
    head(out, type, size);
    append(out, bytes, size);
}

static void entry(struct token *out, unsigned label, unsigned type, const void *bytes, size_t size)
{
    head(out, CBOR_NUMBER, label);
    string(out, type, bytes, size);
}

/* A COSE_Sign1 with no headers and an empty signature. */
static void part(struct token *out, unsigned label, const struct token *claims)
{
    struct token signed_claims = {0};
    head(&signed_claims, CBOR_TAG, TAG_SIGNED);
    head(&signed_claims, CBOR_ARRAY, 4);
    head(&signed_claims, CBOR_BYTES, 0);
    head(&signed_claims, CBOR_MAP, 0);
    string(&signed_claims, CBOR_BYTES, claims->bytes, claims->size);
    head(&signed_claims, CBOR_BYTES, 0);
    entry(out, label, CBOR_BYTES, signed_claims.bytes, signed_claims.size);
}

void token_make(struct token *token, const uint64_t *challenge, const uint64_t *personalization,
                const struct measurements *measurements)
{
    static const struct {
        char name[8];
        size_t size;
    } hashes[] = {[HASH_SHA_256] = {"sha-256", 32}, [HASH_SHA_512] = {"sha-512", 64}};
    static const uint8_t key[] = {0xa1, 0x01, 0x02}; /* Its type, an elliptic curve, and no more. */
    static const struct token no_claims = {.bytes = {0xa0}, .size = 1};
    const char *hash = hashes[measurements->algorithm].name;
    size_t size = hashes[measurements->algorithm].size;

    struct token claims = {0};
    head(&claims, CBOR_MAP, CLAIM_COUNT);
    entry(&claims, CLAIM_CHALLENGE, CBOR_BYTES, challenge, CHALLENGE_WORDS * 8);
    entry(&claims, CLAIM_PERSONALIZATION, CBOR_BYTES, personalization, PERSONALIZATION_WORDS * 8);
    entry(&claims, CLAIM_HASH, CBOR_TEXT, hash, strlen(hash));
    entry(&claims, CLAIM_KEY, CBOR_BYTES, key, sizeof key);
    entry(&claims, CLAIM_KEY_HASH, CBOR_TEXT, hash, strlen(hash));
    entry(&claims, CLAIM_INITIAL, CBOR_BYTES, measurements->slots[INITIAL_SLOT], size);
    head(&claims, CBOR_NUMBER, CLAIM_EXTENSIBLE);
    head(&claims, CBOR_ARRAY, MEASUREMENT_SLOTS - 1);
    for (unsigned slot = INITIAL_SLOT + 1; slot < MEASUREMENT_SLOTS; slot++)
        string(&claims, CBOR_BYTES, measurements->slots[slot], size);

    *token = (struct token){0};
    head(token, CBOR_TAG, TAG_COLLECTION);
    head(token, CBOR_MAP, 2);
    part(token, PART_PLATFORM, &no_claims);
    part(token, PART_REALM, &claims);
}
