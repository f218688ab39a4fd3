/* SHA-256 and SHA-512, after FIPS 180-4. */
#ifndef RMM_SHA2_H
#define RMM_SHA2_H

#include <stdbool.h>
#include <stddef.h>

enum { SHA2_DIGEST_SIZE = 64 };

/* A short digest is padded with zeros. It may overlap the message. */
void sha2(bool is_512, const void *message, size_t size, void *digest);

#endif
