#include "agent/enrollment/server_marks.h"

#include <strings.h>

#define SERIAL_WEIGHT 3
#define MAC_WEIGHT 3
#define UUID_WEIGHT 2

/* clang-format off */
DEFINE_SCHEMA(server_marks_schema, ServerMarks,
    FIELD(ServerMarks, serial, "serial"),
    FIELD(ServerMarks, uuid, "uuid"),
    FIELD(ServerMarks, macs, "macs"),
    FIELD(ServerMarks, disks, "disks"));
/* clang-format on */

ServerMarks server_marks_of(const Inventory *inventory) {
    ServerMarks marks = {
        .serial = xstrdup(inventory->system.serial ?: inventory->system.board_serial),
        .uuid = xstrdup(inventory->system.uuid),
    };
    FOR_EACH(nic, &inventory->nics)
        if (nic->mac && !string_list_contains(&marks.macs, nic->mac))
            string_list_add(&marks.macs, nic->mac);
    string_list_sort(&marks.macs);
    FOR_EACH(disk, &inventory->disks)
        if ((disk->serial || disk->wwn) && !disk->removable && !disk_is_remote(disk->transport))
            string_list_add(&marks.disks, disk->serial ?: disk->wwn);
    string_list_sort(&marks.disks);
    return marks;
}

static void update_list(StringList *stored, const StringList *present) {
    if (present->count > 0)
        string_list_clear(stored);
    FOR_EACH(mark, present)
        string_list_add(stored, *mark);
}

static bool have_one_in_common(const StringList *stored, const StringList *present) {
    FOR_EACH(mark, present)
        if (string_list_contains(stored, *mark))
            return true;
    return false;
}

void server_marks_update(ServerMarks *marks, const ServerMarks *present) {
    if (present->serial)
        string_set(&marks->serial, present->serial);
    if (present->uuid)
        string_set(&marks->uuid, present->uuid);
    update_list(&marks->macs, &present->macs);
    update_list(&marks->disks, &present->disks);
}

/* Each vote is 1 for "the same", -1 for "another", and 0 if either side lacks the mark. */
static int vote_on_text(const char *what, const char *stored, const char *present, StringList *differences) {
    if (!stored || !present)
        return 0;
    if (strcasecmp(stored, present) == 0)
        return 1;
    string_list_take(differences, xasprintf("the %s was %s and is %s", what, stored, present));
    return -1;
}

static int vote_on_macs(const StringList *stored, const StringList *present, StringList *differences) {
    if (stored->count == 0 || present->count == 0)
        return 0;
    if (have_one_in_common(stored, present))
        return 1;
    string_list_add(differences, "every MAC address is new");
    return -1;
}

bool server_marks_match(const ServerMarks *stored, const ServerMarks *present, char **ret_difference) {
    AUTO(string_list_clear) StringList differences = {0};
    int score = SERIAL_WEIGHT * vote_on_text("serial number", stored->serial, present->serial, &differences);
    score += UUID_WEIGHT * vote_on_text("UUID", stored->uuid, present->uuid, &differences);
    score += MAC_WEIGHT * vote_on_macs(&stored->macs, &present->macs, &differences);
    *ret_difference = differences.count > 0 ? string_list_join(&differences, "; ") : NULL;
    /* That is a new mainboard. A disk alone proves nothing: virtual ones share their serial numbers. */
    return score >= 0 ||
           (have_one_in_common(&stored->macs, &present->macs) && have_one_in_common(&stored->disks, &present->disks));
}
