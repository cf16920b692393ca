/* Points the host's time daemon at other servers. Unlike cloud-init, it installs none. */
#pragma once

#include "agent/bootstrap/undo_log.h"
#include "agent/cloud_config/data.h"

/* A daemon that is missing, or does not restart, costs a warning. */
MUST_USE int ntp_apply(Run *run, UndoLog *undo_log, const NtpStep *ntp, Error *error);
MUST_USE int ntp_undo_reconfigured_service(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
