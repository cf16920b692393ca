#include "lib/api/profile.h"

#include "lib/api/names.h"
#include "lib/base/encoding.h"
#include "lib/base/text.h"

/* clang-format off */
static DEFINE_SCHEMA(profile_hook_schema, ProfileHook,
    FIELD(ProfileHook, stage, "stage"),
    FIELD(ProfileHook, name, "name"),
    FIELD(ProfileHook, script, "script"));

static DEFINE_SCHEMA(profile_content_schema, ProfileContent,
    FIELD(ProfileContent, settings, "settings"),
    FIELD_LIST(ProfileContent, hooks, "hooks", profile_hook_schema));

DEFINE_SCHEMA(profile_status_schema, ProfileStatus,
    FIELD(ProfileStatus, version, "version"),
    FIELD_ALWAYS(ProfileStatus, selected, "selected"),
    FIELD_ALWAYS(ProfileStatus, applied, "applied"),
    FIELD_ALWAYS(ProfileStatus, refused, "refused"),
    FIELD_LIST(ProfileStatus, conditions, "conditions", condition_schema),
    FIELD(ProfileStatus, observed_generation, "observedGeneration"));

DEFINE_SCHEMA(profile_schema, Profile,
    FIELD_META(Profile),
    FIELD_STRUCT(Profile, host_selector, "spec.hostSelector", label_selector_schema),
    FIELD_STRUCT(Profile, content, "spec", profile_content_schema),
    FIELD_STRUCT(Profile, status, "status", profile_status_schema));
/* clang-format on */

ProfileVersion profile_version(const ProfileContent *content) {
    json_auto_t *json = schema_encode(&profile_content_schema, content);
    AUTO(free) char *text = must_allocate(json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS));
    AUTO(free) char *hash = sha256_hex(text, strlen(text));
    ProfileVersion version = {""};
    memcpy(version.text, hash, PROFILE_VERSION_LENGTH);
    return version;
}

static void compact_profile(void *object) {
    Profile *profile = object;
    profile->version = profile_version(&profile->content);
    schema_clear(&profile_content_schema, &profile->content);
}

const KubeKind profile_kind = {
    FERRULE_API_VERSION, "FerruleHostProfile",      "ferrulehostprofiles",
    .namespaced = true,  .schema = &profile_schema, .compact = compact_profile,
};

bool profiles_are_known(const KubeCache *profiles) {
    const KubeCacheState *state = kube_cache_state(profiles);
    return state->synced || state->problem_status == 404;
}

bool profile_change_concerns_hosts(const Profile *before, const Profile *after) {
    return !before || !after || before->meta.generation != after->meta.generation ||
           !streq(before->meta.uid, after->meta.uid) || !streq(before->version.text, after->version.text);
}

bool profile_selects(const Profile *profile, const Host *host) {
    return host->spec.user && !meta_is_deleting(&profile->meta) &&
           label_selector_matches(&profile->host_selector, &host->meta.labels);
}

const ProfileResult *profile_find_result(const ReportStatus *report, const char *name) {
    if (report)
        FOR_EACH(result, &report->profiles)
            if (streq(result->name, name))
                return result;
    return NULL;
}

ProfileState profile_state(const Profile *profile, const ReportStatus *report) {
    if (report && !string_list_contains(&report->capabilities, CAPABILITY_PROFILES))
        return PROFILE_UNSUPPORTED;
    const ProfileResult *result = profile_find_result(report, profile->meta.name);
    if (result && streq(result->version, profile->version.text))
        return PROFILE_APPLIED;
    return result && streq(result->refused_version, profile->version.text) ? PROFILE_REFUSED : PROFILE_AWAITED;
}

static bool is_selected_by(const KubeObjects *profiles, const char *name, const Host *host) {
    FOR_EACH(object, profiles) {
        const Profile *profile = *object;
        if (streq(profile->meta.name, name))
            return profile_selects(profile, host);
    }
    return false;
}

const char *profiles_find_stale(const KubeObjects *profiles, const Host *host, const ReportStatus *report) {
    if (report)
        FOR_EACH(result, &report->profiles)
            if (result->version && !is_selected_by(profiles, result->name, host))
                return result->name;
    return NULL;
}
