/* The token and certificate in use now, which may come from files that rotate or from an exec plugin. */
#pragma once

#include "lib/base/child.h"
#include "lib/kube/config_types.h"

/* `problem` is NULL on success. A new certificate needs a new connection. */
typedef void (*CredentialsReady)(const char *problem, bool new_certificate, void *userdata);

typedef struct Credentials {
    char *token;
    char *certificate_pem;
    char *key_pem;

    sd_event *loop;
    const KubeConfig *config;
    Usec good_until; /* monotonic */
    Child *plugin;
    CredentialsReady ready;
    void *userdata;
} Credentials;

/* Borrows the configuration. */
void credentials_init(Credentials *credentials, sd_event *loop, const KubeConfig *config, CredentialsReady ready,
                      void *userdata);
bool credentials_are_fresh(const Credentials *credentials);
/* Calls back, perhaps at once. Does nothing while an earlier call is at work. */
void credentials_refresh(Credentials *credentials);
/* After a 401. False if a refresh could not give anything else. */
bool credentials_expire(Credentials *credentials);
void credentials_clear(Credentials *credentials);

/* A token goes into a header, so it may hold only visible ASCII. */
MUST_USE int token_validate(const char *token, Error *error);
MUST_USE int token_read_file(const char *path, char **ret, Error *error);
