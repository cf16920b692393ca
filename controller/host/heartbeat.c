#include "controller/host/heartbeat.h"

#include <sys/param.h>

#include "lib/base/text.h"
#include "lib/kube/watch.h"

#define DEFAULT_LIMIT_SECONDS 60
#define LONGEST_LIMIT_SECONDS 3600
#define LONGEST_WAY_BACK SECONDS(30)

/* The hosts may have been cut off too, and then back off for about as long as that has lasted. */
void listening_note(Listening *listening, Usec live_since, Usec blind_since) {
    if (live_since && !listening->unbroken_since && listening->first_began) {
        Usec outage = live_since - MAX(blind_since, listening->first_began);
        listening->excused += outage + MIN(outage, LONGEST_WAY_BACK);
    }
    listening->first_began = listening->first_began ?: live_since;
    listening->unbroken_since = live_since;
}

static bool is_from_backup(const Lease *before, const Lease *after) {
    return kube_version_number(after->meta.resource_version) < kube_version_number(before->meta.resource_version) ||
           !streq(after->meta.uid, before->meta.uid);
}

void heartbeat_note(HeartbeatRecord *record, const Lease *before, const Lease *after, const Listening *listening,
                    Usec now) {
    /* No agent wrote that, and it may bring back the boot ID from before a reboot. */
    if (before && is_from_backup(before, after)) {
        free(record->earlier_holder);
        *record = (HeartbeatRecord){record->last_beat, record->excused_before};
        return;
    }
    if (!after->renew_time || (before && streq(before->renew_time, after->renew_time)))
        return;
    record->last_beat = now;
    record->excused_before = listening->excused;
    if (!before || !before->holder || streq(before->holder, after->holder))
        return;
    /* A reboot changes the boot ID too, but never back. */
    if (streq(record->earlier_holder, after->holder))
        record->last_clash = now;
    string_set(&record->earlier_holder, before->holder);
}

void heartbeat_record_free(HeartbeatRecord *record) {
    if (record)
        free(record->earlier_holder);
    free(record);
}

HeartbeatStatus heartbeat_judge(const HeartbeatRecord *record, const Lease *lease, const Listening *listening,
                                Usec now) {
    int64_t asked = lease && lease->duration_seconds > 0 ? lease->duration_seconds : DEFAULT_LIMIT_SECONDS;
    HeartbeatStatus status = {.limit_seconds = MIN(asked, LONGEST_LIMIT_SECONDS)};
    if (!lease || !listening->unbroken_since)
        return status;

    Usec limit = SECONDS(status.limit_seconds);
    Usec last_beat = record ? record->last_beat : 0;
    Usec deadline =
        MAX(last_beat, listening->first_began) + limit + listening->excused - (record ? record->excused_before : 0);
    if (now >= deadline) {
        status.state = HEARTBEAT_LOST;
        return status;
    }
    status.valid_for = deadline - now;
    status.could_miss_clash = now < listening->unbroken_since + limit;
    if (last_beat == 0 || now >= last_beat + limit)
        return status;

    status.state = HEARTBEAT_ALIVE;
    if (record->last_clash && now < record->last_clash + limit) {
        /* In order, so that the message does not change with each beat. */
        bool ordered = strcmp(lease->holder ?: "", record->earlier_holder ?: "") < 0;
        status.state = HEARTBEAT_CLASHING;
        status.boot_ids[!ordered] = lease->holder ?: "";
        status.boot_ids[ordered] = record->earlier_holder ?: "";
        status.valid_for = MIN(status.valid_for, record->last_clash + limit - now);
    }
    return status;
}
