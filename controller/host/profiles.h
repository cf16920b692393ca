/* Which profiles a host is to have, and whether it has them. */
#pragma once

#include "controller/host/view.h"

/* Sets `profiles`, and adds ProfilesApplied if the host has any or should. */
void profiles_fill_status(HostStatus *status, const HostView *view);
/* The condition, if it keeps a free host from being Ready; else NULL. */
const Condition *profiles_find_obstacle(const HostStatus *status, const HostView *view);

/* Why a profile is not in force on a host, as a condition's parts. */
typedef struct ProfileLag {
    ConditionStatus status;
    Reason reason;
    char *message; /* allocated */
} ProfileLag;

/* For a profile whose state is not PROFILE_APPLIED. `report` may be NULL. */
ProfileLag profile_explain(const Profile *profile, const ReportStatus *report);
