/* The token of RMM 2.0: two more claims, and another wrapper. */
#include "rmm/sha2.h"
#include "rmm/token.h"
#include "rmm2/realms.h"

enum { TAG_COLLECTION = 907, CONTENT_FORMAT_CWT = 263 };
enum { CLAIM_INSTANCE = 256, CLAIM_MEC_POLICY = 44243, FURTHER_CLAIMS = 2 };
enum { INSTANCE_TYPE_RANDOM = 1, INSTANCE_SIZE = 33 };

static void part(struct token *out, unsigned label, const struct token *claims)
{
    token_head(out, CBOR_NUMBER, label);
    token_head(out, CBOR_ARRAY, 2);
    token_head(out, CBOR_NUMBER, CONTENT_FORMAT_CWT);
    token_sign(out, claims);
}

void token_make(struct token *token, const uint64_t *challenge, const struct realm *common)
{
    const struct realm2 *realm = (const struct realm2 *)common;
    /* Unique but not random: the platform has no entropy, and a replay must give the same log. */
    uint8_t instance[1 + SHA2_DIGEST_SIZE] = {INSTANCE_TYPE_RANDOM};
    sha2(false, &realm->instance, sizeof realm->instance, &instance[1]);

    struct token claims = token_claims(challenge, common, FURTHER_CLAIMS);
    token_head(&claims, CBOR_NUMBER, CLAIM_INSTANCE);
    token_string(&claims, CBOR_BYTES, instance, INSTANCE_SIZE);
    token_head(&claims, CBOR_NUMBER, CLAIM_MEC_POLICY);
    token_head(&claims, CBOR_NUMBER, realm->has_private_mec);

    *token = (struct token){0};
    token_head(token, CBOR_TAG, TAG_COLLECTION);
    token_head(token, CBOR_MAP, 2);
    part(token, PART_PLATFORM, &TOKEN_NO_CLAIMS);
    part(token, PART_REALM, &claims);
}
