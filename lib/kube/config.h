/* Where an API server is and how to log in to it, from a kubeconfig or from a pod's ServiceAccount. */
#pragma once

#include "lib/base/schema.h"

typedef struct KubeExecVariable {
    char *name;
    char *value;
} KubeExecVariable;

/* A client-go credential plugin. */
typedef struct KubeExec {
    char *api_version;
    char *command;
    StringList arguments;
    LIST_OF(KubeExecVariable) environment;
    char *install_hint;
    char *interactive_mode;
    bool provide_cluster_info;
} KubeExec;

typedef struct KubeConfig {
    char *server; /* https://…, with no slash at the end */
    char *tls_server_name;
    char *proxy_url;
    char *ca_pem;    /* NULL: the system's authorities */
    char *namespace; /* never NULL once loaded */

    /* A file is read again every minute, and after a 401. */
    char *certificate_pem;
    char *certificate_file;
    char *key_pem;
    char *key_file;
    char *token;
    char *token_file;
    KubeExec *exec;
} KubeConfig;
DECLARE_SCHEMA(kube_config, KubeConfig)

/* Looks where kubectl does: at `path` if given; else at the files in $KUBECONFIG, merged; else at ~/.kube/config; else
 * at the pod's ServiceAccount. A NULL `context` is the current one. Errors read "FILE:LINE: cause". */
MUST_USE int kube_config_load(const char *path, const char *context, KubeConfig *ret, Error *error);

/* Tells two configurations apart without giving either away; allocated. */
char *kube_config_hash(const KubeConfig *config);

/* For text that is yet to be copied to its place, so that a path in it must be absolute. Errors begin with `source`. */
MUST_USE int kube_config_parse(const char *source, const char *text, size_t size, KubeConfig *ret, Error *error);
/* For text that comes from a Secret: it may name no file and no program. */
MUST_USE int kube_config_parse_untrusted(const char *source, const char *text, size_t size, KubeConfig *ret,
                                         Error *error);
