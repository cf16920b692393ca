/* Who this host is: its key, certificate and pinned name, in one file, so that they never disagree. */
#pragma once

#include "agent/enrollment/server_marks.h"
#include "lib/api/reason.h"
#include "lib/kube/config.h"

/* A kubeconfig that a redirect has given. It stands in for the host's own file for as long as that stays the same. */
typedef struct Redirection {
    KubeConfig kubeconfig;
    char *file_digest; /* NULL if there was no file */
} Redirection;
extern const Schema redirection_schema;

typedef struct Identity {
    ServerMarks machine;
    char *name;     /* the FerruleHost's */
    char *hostname; /* as it was when the name was pinned */
    char *key_pem;
    char *certificate_pem;
    KubeConfig cluster; /* the one that gave the certificate; it holds no credential */
    /* A request is recorded before it is filed, so that a restart takes it up and files no second one. */
    char *request_name;
    char *request_purpose;
    bool was_moved;           /* its FerruleHost in `cluster` was last seen marked for deletion by a move */
    Redirection *redirection; /* may be NULL */
} Identity;
DECLARE_SCHEMA(identity, Identity)

typedef struct IdentityStore {
    char *path;
    Identity stored;
    char *warning; /* what was found amiss at the start, if anything */
    /* Static. Set if the file can be neither used nor moved away: no cluster may then be spoken to. */
    Reason fault_reason;
} IdentityStore;

/* Sets the whole folder aside if it came from another machine, and the file alone if it is damaged. Fails only for
 * another version of the file. */
MUST_USE int identity_store_open(IdentityStore *store, const char *folder, const Inventory *inventory, Error *error);
/* Reads a further identity of the same machine from `path`, and takes it as it is. */
MUST_USE int identity_store_read(IdentityStore *store, const char *path, Error *error);
void identity_store_clear(IdentityStore *store);

/* To change it, change a copy and save that. What is not on disk is thus never acted on. */
Identity identity_store_copy(const IdentityStore *store);
MUST_USE int identity_store_save(IdentityStore *store, const Identity *identity, Error *error);

void identity_pin(Identity *identity, const char *name, const Inventory *inventory);
/* The three steps above in one; it writes nothing if the name is pinned already. */
MUST_USE int identity_store_pin(IdentityStore *store, const char *name, const Inventory *inventory, Error *error);
