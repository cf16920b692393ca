/* What to do next about an unhealthy Machine, and why. */
#pragma once

#include "controller/remediation/view.h"

typedef enum RemediationAction {
    REMEDIATION_WAIT,
    REMEDIATION_HOLD, /* waits, and keeps a reboot that has not begun from beginning */
    REMEDIATION_REBOOT,
    REMEDIATION_REPLACE,
    REMEDIATION_END, /* the health check has left it behind */
} RemediationAction;

typedef struct RemediationVerdict {
    RemediationAction action;
    Reason reason;
    char *message;
    int64_t valid_seconds; /* 0: until something changes */
} RemediationVerdict;

/* The caller frees the message. */
RemediationVerdict remediation_judge(const RemediationView *view);
/* Whether the Machine's owner has been asked to replace it. */
bool remediation_has_asked_owner(const RemediationView *view);
