/* What tells one machine from another. No one mark does: UUIDs are shared by clones and changed by firmware, ports
 * are replaced, and serial numbers are often absent. So the marks vote. */
#pragma once

#include "lib/api/inventory.h"

/* An inventory has no placeholders, so neither has this. */
typedef struct ServerMarks {
    char *serial; /* the system's, else the board's */
    char *uuid;
    StringList macs;
    StringList disks; /* the serial numbers or WWNs of those that are built in */
} ServerMarks;
DECLARE_SCHEMA(server_marks, ServerMarks)

ServerMarks server_marks_of(const Inventory *inventory);
/* Takes over the marks that `present` has. */
void server_marks_update(ServerMarks *marks, const ServerMarks *present);
/* Whether both are of one machine. Either way, `ret_difference` says what differs, or is NULL. */
bool server_marks_match(const ServerMarks *stored, const ServerMarks *present, char **ret_difference);
