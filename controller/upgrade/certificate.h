/* The extension's certificates, which are self-signed and kept in one Secret. Beside the one in use it holds the next,
 * and `ca.crt` has both and the last. So Cluster API trusts a certificate long before any copy serves it, and after. */
#pragma once

#include "lib/api/core.h"
#include "lib/base/clock.h"

typedef struct ServingPair {
    char *certificate;
    char *key;
} ServingPair;
void serving_pair_clear(ServingPair *pair);
DEFINE_AUTO_CLEAR(ServingPair, serving_pair_clear)

/* The pair to serve; it is empty unless the Secret has one that is valid for `host`. */
ServingPair certificates_read(const Secret *secret, const char *host, Timestamp now);
/* `ret_patch` becomes the merge patch that the Secret needs, or NULL. */
MUST_USE int certificates_renew(const Secret *secret, const char *host, Timestamp now, json_t **ret_patch,
                                Error *error);
