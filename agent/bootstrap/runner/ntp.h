/* Points the host's time daemon at other servers. Unlike cloud-init, it installs none. */
#pragma once

#include "agent/bootstrap/data/data.h"
#include "agent/bootstrap/runner/journal.h"

/* A daemon that is missing, or does not restart, costs a warning. */
MUST_USE int ntp_apply(Workplace *workplace, Journal *journal, const NtpStep *ntp, Error *error);
MUST_USE int ntp_undo_reconfigured_service(const Workplace *workplace, const Journal *journal, const Change *change,
                                           Error *error);
