/* Where an API server is, and how to log in to it. */
#pragma once

#include "lib/base/list.h"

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
    char *cluster_config; /* as JSON, from the cluster's extension for plugins */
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
