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

void token_make(struct token *token, const uint64_t *challenge, const uint64_t *personalization,
                const struct measurements *measurements);

#endif
