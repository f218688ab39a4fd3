/* How RMM 1.0 joins the two parts of a token. */
#include "rmm/token.h"

enum { TAG_COLLECTION = 399 };

static void part(struct token *out, unsigned label, const struct token *claims)
{
    token_head(out, CBOR_NUMBER, label);
    token_sign(out, claims);
}

void token_make(struct token *token, const uint64_t *challenge, const struct realm *realm)
{
    const struct token claims = token_claims(challenge, realm, 0);
    *token = (struct token){0};
    token_head(token, CBOR_TAG, TAG_COLLECTION);
    token_head(token, CBOR_MAP, 2);
    part(token, PART_PLATFORM, &TOKEN_NO_CLAIMS);
    part(token, PART_REALM, &claims);
}
