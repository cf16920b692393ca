/* Whether a host should ask for a certificate now, and why. Only the API server's clock and answer count: a host whose
 * own clock is years off must not throw away a good certificate. */
#pragma once

#include "lib/api/host_key.h"
#include "lib/base/schema.h"

typedef enum Need {
    NEED_NOTHING,
    NEED_UNDECIDED, /* the API server has not spoken */
    NEED_RENEWAL,   /* this one is asked for with the certificate, and the rest with the token, if there is one */
    NEED_FIRST_CERTIFICATE,
    NEED_AFTER_EXPIRY,
    NEED_AFTER_REJECTION, /* another cluster, or another authority */
    NEED_APPROVAL_AGAIN,
} Need;

typedef struct NeedInput {
    const Certificate *certificate; /* NULL if there is none */
    bool connected;
    int refusal;             /* 401, 403 or 0 */
    OptionalInt server_time; /* seconds since 1970 */
    unsigned spread;         /* 0 to 99: puts renewal off by up to a hundredth of the lifetime */
} NeedInput;

Need need_decide(const NeedInput *input);
