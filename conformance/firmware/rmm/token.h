/* An attestation token. It has the specification's form and claims, but no key and no signature. */
#ifndef RMM_TOKEN_H
#define RMM_TOKEN_H

#include "rmm/measurement.h"

enum { TOKEN_CAPACITY = 768 };

/* One is under way while some of it is left to give. */
struct token {
    uint8_t bytes[TOKEN_CAPACITY];
    uint64_t size, given;
};

struct realm;

/* Each version has its own, made with what follows. */
void token_make(struct token *token, const uint64_t *challenge, const struct realm *realm);

enum { CBOR_NUMBER, CBOR_BYTES = 2, CBOR_TEXT, CBOR_ARRAY, CBOR_MAP, CBOR_TAG };
enum { PART_PLATFORM = 44234, PART_REALM = 44241 };

/* These append CBOR. A head is always in the form that has 16 bits for its argument. */
void token_head(struct token *out, unsigned type, size_t argument);
void token_string(struct token *out, unsigned type, const void *bytes, size_t size);
/* A byte string that holds a COSE_Sign1, with no headers and an empty signature. */
void token_sign(struct token *out, const struct token *claims);

extern const struct token TOKEN_NO_CLAIMS;

/* A map with the Realm's claims of both versions, to which the caller appends `further` ones. */
struct token token_claims(const uint64_t *challenge, const struct realm *realm, unsigned further);

#endif
