/* Bootstrap data, as the steps that it asks for. Nothing here looks at the host or changes it. */
#pragma once

#include "agent/cloud_config/storage.h"
#include "agent/cloud_config/variables.h"
#include "lib/base/buffer.h"
#include "lib/base/yaml_tree.h"

#define BOOTSTRAP_SENTINEL "/run/cluster-api/bootstrap-success.complete"
#define BOOTSTRAP_MAX_BYTES (4 * 1024 * 1024)       /* unpacked */
#define BOOTSTRAP_MAX_FILE_BYTES (32 * 1024 * 1024) /* of all of write_files, decoded */
#define BOOTSTRAP_MAX_ENTRIES 1000                  /* in each top-level list */

typedef struct FileStep {
    char *path;
    char *user; /* NULL: an existing file keeps its own; likewise the group */
    char *group;
    int64_t mode;
    bool append;
    bool to_kernel; /* a setting in /proc/sys or /sys, or a stream such as /dev/null: there is no file to replace */
} FileStep;

/* The members are cloud-init's keys. */
typedef struct UserStep {
    char *name;
    char *gecos;
    char *homedir;
    char *primary_group;
    char *shell;
    char *uid;
    char *expiredate;
    char *inactive;
    char *selinux_user;
    char *passwd;
    char *hashed_passwd;
    char *plain_text_passwd;
    StringList groups;
    StringList sudo;
    StringList ssh_authorized_keys;
    bool lock_passwd;
    bool create_groups;
    bool system;
    bool no_create_home;
    bool no_user_group;
    bool no_log_init;
} UserStep;
DECLARE_SCHEMA(user_step, UserStep)

typedef enum NtpClient {
    NTP_CLIENT_AUTO,
    NTP_CLIENT_CHRONY,
    NTP_CLIENT_TIMESYNCD,
    NTP_CLIENT_NTP,
} NtpClient;

typedef struct NtpStep {
    bool enabled;
    NtpClient client;
    StringList servers;
    StringList pools;
} NtpStep;
DECLARE_SCHEMA(ntp_step, NtpStep)

typedef enum BootstrapStepKind {
    STEP_COMMANDS, /* `commands`: the lines of one shell script */
    STEP_FILE,     /* `file` and `contents` */
    STEP_USER,
    STEP_NTP,
    STEP_SCRIPT, /* `contents` */
    STEP_TABLE,
    STEP_FILE_SYSTEM,
    STEP_MOUNT,
    STEP_KEYS, /* the name and SSH keys of `user`, where they must wait for a file */
} BootstrapStepKind;

typedef struct BootstrapStep {
    BootstrapStepKind kind;
    char *name; /* "runcmd", "write_files[2]" */
    StringList commands;
    Buffer contents;
    FileStep file;
    UserStep user;
    NtpStep ntp;
    TableStep table;
    FileSystemStep file_system;
    MountStep mount;
} BootstrapStep;

typedef struct BootstrapData {
    LIST_OF(BootstrapStep) steps; /* in the order in which they run */
    bool runs_kubeadm;
    bool names_sentinel;
    StringList notes; /* on what is valid, but may not be what its author meant */
} BootstrapData;

void bootstrap_data_clear(BootstrapData *data);
DEFINE_AUTO_CLEAR(BootstrapData, bootstrap_data_clear)

/* For the readers of each format. Takes `name`. */
BootstrapStep *bootstrap_data_add_step(BootstrapData *data, BootstrapStepKind kind, char *name);
/* Refuses anything but a list of a bearable length. */
MUST_USE int bootstrap_data_check_list(const YamlNode *node, Error *error);
MUST_USE int bootstrap_data_check_count(const YamlNode *node, Error *error);

/* `word` in single quotes, so that a shell takes it as it stands. */
void shell_append_quoted(Buffer *out, const char *word);
