#include "controller/host/profiles.h"

#include "lib/base/text.h"

ProfileLag profile_explain(const Profile *profile, const ReportStatus *report) {
    const char *name = profile->meta.name;
    const ProfileResult *result = profile_find_result(report, name);
    ProfileState state = profile_state(profile, report);
    if (report && state == PROFILE_UNSUPPORTED)
        return (ProfileLag){CONDITION_FALSE, REASON_MissingCapability,
                            xasprintf("The agent (version %s) is too old for the profile %s: it lacks the capability "
                                      "profiles. Upgrade it.",
                                      report->agent_version ?: "unknown", name)};
    if (state == PROFILE_REFUSED)
        return (ProfileLag){CONDITION_FALSE, REASON_ProfileRefused,
                            xasprintf("The profile %s is refused: %s. %s", name, result->message ?: "it is invalid",
                                      result->version ? "Its last good version stays." : "None of it applies.")};
    const char *obstacle = result && !result->refused_version ? result->message : NULL;
    return (ProfileLag){
        CONDITION_UNKNOWN, REASON_AwaitingProfiles,
        xasprintf("The agent has yet to apply the profile %s%s%s.", name, obstacle ? ": " : "", obstacle ?: "")};
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(const Profile *const *)a)->meta.name, (*(const Profile *const *)b)->meta.name);
}

/* In name order. The caller frees the items. */
static KubeObjects select_profiles(const HostView *view) {
    KubeObjects selected = {0};
    FOR_EACH(profile, &view->profiles)
        if (profile_selects(*profile, view->host))
            *LIST_APPEND(&selected) = *profile;
    LIST_SORT(&selected, compare_names);
    return selected;
}

/* The first that needs a person; else the first that is awaited. */
static const Profile *find_lagging(const KubeObjects *selected, const ReportStatus *report) {
    const Profile *awaited = NULL;
    FOR_EACH(profile, selected) {
        ProfileState state = profile_state(*profile, report);
        if (state == PROFILE_AWAITED)
            awaited = awaited ?: *profile;
        else if (state != PROFILE_APPLIED)
            return *profile;
    }
    return awaited;
}

static void add_condition(ConditionList *conditions, const HostView *view, const KubeObjects *selected) {
    static const char type[] = HOST_CONDITION_PROFILES_APPLIED;
    const ReportStatus *report = view->report ? &view->report->status : NULL;
    const Profile *lagging = find_lagging(selected, report);
    const char *stale = profiles_find_stale(selected, view->host, report);
    if (selected->count > PROFILES_MAX_ON_A_HOST) {
        const Profile *first_left_out = selected->items[PROFILES_MAX_ON_A_HOST];
        conditions_add(conditions, type, CONDITION_FALSE, REASON_TooManyProfiles,
                       "%zu profiles select this host, and it takes %d. %s and those after it are left out.",
                       selected->count, PROFILES_MAX_ON_A_HOST, first_left_out->meta.name);
    } else if (lagging) {
        ProfileLag lag = profile_explain(lagging, report);
        conditions_add(conditions, type, lag.status, lag.reason, "%s", lag.message);
        free(lag.message);
    } else if (stale) {
        const ProfileResult *result = profile_find_result(report, stale);
        const char *obstacle = result->refused_version ? NULL : result->message;
        conditions_add(conditions, type, CONDITION_UNKNOWN, REASON_AwaitingProfiles,
                       "The agent has yet to remove the profile %s%s%s.", stale, obstacle ? ": " : "", obstacle ?: "");
    } else if (selected->count > 0) {
        conditions_add(conditions, type, CONDITION_TRUE, REASON_ProfilesApplied,
                       "The host has each profile that selects it.");
    }
}

void profiles_fill_status(HostStatus *status, const HostView *view) {
    KubeObjects selected = select_profiles(view);
    for (size_t i = 0; i < selected.count && i < PROFILES_MAX_ON_A_HOST; i++) {
        const Profile *profile = selected.items[i];
        *LIST_APPEND(&status->profiles) = (ProfileOrder){xstrdup(profile->meta.name), xstrdup(profile->version.text)};
    }
    add_condition(&status->conditions, view, &selected);
    free(selected.items);
}

/* A host that is Ready stays so while a change is on its way, or each edit would send a whole fleet through NotReady.
 * The provider looks at the profiles itself before a claim. */
const Condition *profiles_find_obstacle(const HostStatus *status, const HostView *view) {
    const Condition *applied = conditions_find(&status->conditions, HOST_CONDITION_PROFILES_APPLIED);
    if (!applied || applied->status == CONDITION_TRUE || view->host->spec.assignment)
        return NULL;
    bool was_ready = conditions_is_true(&view->host->status.conditions, HOST_CONDITION_READY);
    return applied->status == CONDITION_UNKNOWN && was_ready ? NULL : applied;
}
