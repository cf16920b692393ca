/* Puts the end of the log into the host's log Secret after a failure. The controller opens that Secret only once it has
 * heard of the failure, so this tries until it is let in. */
#pragma once

#include "lib/api/host.h"
#include "lib/kube/client.h"

typedef struct LogSender LogSender;

/* Borrows the records' folder. */
LogSender *log_sender_new(sd_event *loop, const char *folder);
void log_sender_free(LogSender *sender);

/* With no host there is no client either. */
void log_sender_set_host(LogSender *sender, const Host *host, KubeClient *client);
/* For each new report on an assignment. */
void log_sender_note(LogSender *sender, const WorkResult *report);
