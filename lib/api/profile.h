/* FerruleHostProfile: settings and hooks for the hosts that it selects. */
#pragma once

#include "lib/api/host.h"
#include "lib/api/report.h"
#include "lib/kube/cache.h"
#include "lib/kube/selector.h"

/* True once every host that it selects has it. */
#define PROFILE_CONDITION_APPLIED "Applied"

#define PROFILES_MAX_ON_A_HOST 32
#define PROFILE_MAX_HOOKS 16
#define PROFILE_MAX_HOOK_NAME_BYTES 63
#define PROFILE_MAX_SCRIPT_BYTES 65536
#define PROFILE_MAX_SETTINGS_BYTES 65536 /* as JSON */
#define PROFILE_MAX_MESSAGE_BYTES 1024
#define PROFILE_VERSION_LENGTH 16

typedef struct ProfileHook {
    char *stage;
    char *name;
    char *script; /* an empty one masks the shipped hook of that name */
} ProfileHook;

/* What a host takes from a profile. */
typedef struct ProfileContent {
    json_t *settings;
    LIST_OF(ProfileHook) hooks;
} ProfileContent;

/* A hash of the content, so that it outlasts a move and a change of the selector. */
typedef struct ProfileVersion {
    char text[PROFILE_VERSION_LENGTH + 1];
} ProfileVersion;
ProfileVersion profile_version(const ProfileContent *content);

typedef struct ProfileStatus {
    char *version;
    int64_t selected;
    int64_t applied;
    int64_t refused;
    ConditionList conditions;
    int64_t observed_generation;
} ProfileStatus;
DECLARE_SCHEMA(profile_status, ProfileStatus)

/* A cache keeps `version` in place of `content`. */
typedef struct Profile {
    ObjectMeta meta;
    LabelSelector host_selector;
    ProfileContent content;
    ProfileStatus status;
    ProfileVersion version;
} Profile;
DECLARE_SCHEMA(profile, Profile)
extern const KubeKind profile_kind;

/* Whether the cache can say which profiles there are. Without their CRD there are none. */
bool profiles_are_known(const KubeCache *profiles);
/* False for a change of the status alone. One of the two may be NULL. */
bool profile_change_concerns_hosts(const Profile *before, const Profile *after);
/* The profile must be of the host's namespace, here and below. */
bool profile_selects(const Profile *profile, const Host *host);

typedef enum ProfileState {
    PROFILE_AWAITED,
    PROFILE_APPLIED,
    PROFILE_REFUSED,
    PROFILE_UNSUPPORTED, /* by the agent */
} ProfileState;

/* How a cached profile, as it is now, stands on a host. `report` may be NULL. */
ProfileState profile_state(const Profile *profile, const ReportStatus *report);
const ProfileResult *profile_find_result(const ReportStatus *report, const char *name);
/* The name of a profile that the host still has, though it is gone or does not select the host; or NULL. */
const char *profiles_find_stale(const KubeObjects *profiles, const Host *host, const ReportStatus *report);
