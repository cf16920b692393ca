#include "cli/common/holds.h"

#include "cli/common/output.h"

char *holds_describe_reservation(const Reservation *reservation) {
    AUTO(free) char *until = reservation->until.seconds ? timestamp_format(reservation->until) : NULL;
    return xasprintf("for %s%s, %s%s", reservation->group, reservation->last_resort ? " as a last resort" : "",
                     until ? "until " : "while that needs it", until ?: "");
}

char *holds_describe_kept_disk(const KeptDisk *kept) {
    return xasprintf("%s, as %s of %s", kept->serial ?: kept->wwn ?: kept->path ?: NOTHING, kept->name, kept->group);
}
