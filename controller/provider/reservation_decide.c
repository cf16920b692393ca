#include "controller/provider/reservation_decide.h"

#include "lib/api/inventory.h"
#include "lib/base/text.h"

/* Starts or stops the countdown in `until`. */
static bool has_run_out(Plan *plan, Timestamp *until, GroupNeed need, Timestamp now) {
    if (need == NEED_PRESENT)
        *until = (Timestamp){0};
    if (need != NEED_ABSENT)
        return need == NEED_OVER;
    until->seconds = until->seconds ?: now.seconds + RESERVATION_GRACE_SECONDS;
    if (until->seconds > now.seconds)
        plan_again_after(plan, SECONDS(until->seconds - now.seconds));
    return until->seconds <= now.seconds;
}

/* Returns whether it ends. */
static bool patch_reservation(Plan *plan, json_t *patch, const ReservationView *view) {
    const HostSpec *spec = &view->host->spec;
    if (!spec->reservation)
        return false;
    Timestamp until = spec->reservation->until;
    if ((spec->assignment && !spec->assignment->release) || has_run_out(plan, &until, view->host_need, view->now)) {
        json_put_at(patch, "spec.reservation", json_null());
        return true;
    }
    if (until.seconds != spec->reservation->until.seconds) {
        AUTO(free) char *text = until.seconds ? timestamp_format(until) : NULL;
        json_put_at(patch, "spec.reservation.until", text ? json_string(text) : json_null());
    }
    return false;
}

/* While its group holds the host, a blank disk may be about to be formatted. */
static bool is_blank_for_good(const KeptDisk *kept, const ReservationView *view) {
    const Assignment *assignment = view->host->spec.assignment;
    const DigestDisk *disk = view->report ? kept_disk_find(kept, &view->report->inventory) : NULL;
    return disk && streq(disk->contents, DISK_BLANK) && !(assignment && streq(assignment->group, kept->group));
}

static void patch_kept_disks(Plan *plan, json_t *patch, const ReservationView *view) {
    const KeptDiskList *before = &view->host->spec.kept_disks;
    KeptDiskList after = {0}; /* they borrow their text */
    bool changed = false, trusts_report = false;
    FOR_EACH(kept, before) {
        KeptDisk next = *kept;
        bool is_blank = is_blank_for_good(kept, view);
        bool ends = is_blank || has_run_out(plan, &next.until, view->disk_needs[kept - before->items], view->now);
        if (!ends)
            *LIST_APPEND(&after) = next;
        trusts_report |= is_blank;
        changed |= ends || next.until.seconds != kept->until.seconds;
    }
    /* The cache may still have the report from before the disk was formatted. */
    if (trusts_report)
        plan_confirm(plan, &report_kind, view->host->meta.namespace, view->host->meta.name, &view->report->meta);
    if (changed)
        json_put_at(patch, "spec.keptDisks", kept_disks_encode(&after));
    free(after.items);
}

void reservation_decide(Plan *plan, const ReservationView *view) {
    const Host *host = view->host;
    json_t *patch = json_object();
    patch_kept_disks(plan, patch, view);
    bool ends = patch_reservation(plan, patch, view);
    plan_patch(plan, &host_kind, &host->meta, patch);
    if (ends)
        plan_event(plan, &host_kind, &host->meta, EVENT_NORMAL, REASON_ReservationEnded,
                   "The host is no longer reserved for %s.", host->spec.reservation->group);
}
