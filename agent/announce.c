#include "agent/announce.h"

#include <malloc.h>
#include <systemd/sd-daemon.h>

#include "lib/base/log.h"
#include "lib/base/text.h"

void announce_status(const AgentStatus *status, char **latest) {
    const ConnectionStatus *connection = &status->connection;
    AUTO(free) char *gist = xasprintf("%d %d %s", status->report.ready, connection->state, connection->reason ?: "");
    if (streq(gist, *latest))
        return;
    string_set(latest, gist);

    AUTO(free) char *line =
        xasprintf("%s; %s: %s", status->report.ready ? "Ready" : "Not ready", connection_state_names[connection->state],
                  connection->message ?: connection->server);
    log_at(connection->state == CONNECTION_DISCONNECTED ? LOG_WARNING : LOG_INFO, "%s", line);
    sd_notifyf(false, "STATUS=%s", line);
    malloc_trim(0);
}
