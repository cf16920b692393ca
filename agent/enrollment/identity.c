#include "agent/enrollment/identity.h"

#include <stdio.h>

#include "agent/host/state.h"
#include "lib/api/host.h"
#include "lib/base/log.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"
#include "lib/kube/pem.h"

#define FORMAT_VERSION 1
#define HOW_TO_GO_ON "Fix the disk, and restart the agent."

/* clang-format off */
DEFINE_SCHEMA(redirection_schema, Redirection,
    FIELD_STRUCT(Redirection, kubeconfig, "kubeconfig", kube_config_schema),
    FIELD(Redirection, file_digest, "fileDigest"));

DEFINE_SCHEMA(identity_schema, Identity,
    FIELD_STRUCT(Identity, machine, "machine", server_marks_schema),
    FIELD(Identity, name, "name"),
    FIELD(Identity, hostname, "hostname"),
    FIELD(Identity, key_pem, "key"),
    FIELD(Identity, certificate_pem, "certificate"),
    FIELD(Identity, cluster.server, "cluster.server"),
    FIELD(Identity, cluster.tls_server_name, "cluster.tlsServerName"),
    FIELD(Identity, cluster.proxy_url, "cluster.proxyURL"),
    FIELD(Identity, cluster.ca_pem, "cluster.certificateAuthority"),
    FIELD(Identity, cluster.namespace, "cluster.namespace"),
    FIELD(Identity, was_moved, "cluster.moved"),
    FIELD(Identity, request_name, "request.name"),
    FIELD(Identity, request_purpose, "request.purpose"),
    FIELD_POINTER(Identity, redirection, "redirect", redirection_schema));
/* clang-format on */

static void warn(IdentityStore *store, char *message) {
    log_warning("%s", message);
    string_take(&store->warning, message);
}

static bool is_whole(const Identity *identity) {
    if (identity->cluster.server && !identity->cluster.namespace)
        return false;
    const Redirection *redirection = identity->redirection;
    if (redirection && (!redirection->kubeconfig.server || !redirection->kubeconfig.namespace))
        return false;
    if (identity->certificate_pem)
        return identity->name && identity->key_pem && pem_key_matches(identity->certificate_pem, identity->key_pem);
    return !identity->key_pem || pem_has_key(identity->key_pem);
}

static void set_damaged_file_aside(IdentityStore *store) {
    identity_clear(&store->stored);
    AUTO(free) char *path = xasprintf("%s.damaged", store->path);
    if (rename(store->path, path) < 0)
        warn(store, xasprintf("The host's identity in %s is damaged, and cannot be moved: %m.", store->path));
    else
        warn(store, xasprintf("The host's identity was damaged, and is now in %s. It starts with a new key.", path));
}

static void set_clone_aside(IdentityStore *store, const char *folder, const char *difference) {
    identity_clear(&store->stored);
    AUTO(free) char *path = NULL;
    Error error;
    if (state_set_aside(folder, IDENTITY_FILE, &path, &error) < 0) {
        store->fault_reason = REASON_StateNotWritable;
        warn(store,
             xasprintf("The state was cloned from another server (%s), and cannot be set aside: %s. " HOW_TO_GO_ON,
                       difference, error.message));
        return;
    }
    warn(store, xasprintf("The state was cloned from another server (%s), and is now in %s. Run `ferrulectl "
                          "reset-identity` before making an image.",
                          difference, path));
}

static void compare_machine(IdentityStore *store, const char *folder, const ServerMarks *present) {
    AUTO(free) char *difference = NULL;
    if (!server_marks_match(&store->stored.machine, present, &difference)) {
        set_clone_aside(store, folder, difference);
        return;
    }
    if (difference)
        warn(store, xasprintf("The host keeps its identity, although %s.", difference));

    /* Kept up to date, so that parts which are replaced one by one never add up to another machine. */
    AUTO(identity_clear) Identity identity = identity_store_copy(store);
    server_marks_update(&identity.machine, present);
    Error error;
    if (identity_store_save(store, &identity, &error) < 0)
        log_warning("%s", error.message);
}

int identity_store_open(IdentityStore *store, const char *folder, const Inventory *inventory, Error *error) {
    store->path = xasprintf("%s/" IDENTITY_FILE, folder);
    int r = stored_read(store->path, FORMAT_VERSION, &identity_schema, &store->stored, error);
    if (r == -EPROTO)
        return r;

    AUTO(server_marks_clear) ServerMarks present = server_marks_of(inventory);
    if (r == 0 && is_whole(&store->stored)) {
        compare_machine(store, folder, &present);
    } else if (r == 0 || r == -EINVAL) {
        set_damaged_file_aside(store);
    } else if (r != -ENOENT) {
        store->fault_reason = REASON_StateUnreadable;
        warn(store, xasprintf("The host's identity cannot be read: %s. " HOW_TO_GO_ON, error->message));
    }
    server_marks_update(&store->stored.machine, &present);
    return 0;
}

int identity_store_read(IdentityStore *store, const char *path, Error *error) {
    store->path = xstrdup(path);
    int r = stored_read(path, FORMAT_VERSION, &identity_schema, &store->stored, error);
    if (r < 0 || is_whole(&store->stored))
        return r;
    identity_clear(&store->stored);
    return error_set(error, EINVAL, "%s: the identity is incomplete", path);
}

void identity_store_clear(IdentityStore *store) {
    identity_clear(&store->stored);
    free(TAKE(store->path));
    free(TAKE(store->warning));
}

Identity identity_store_copy(const IdentityStore *store) {
    Identity copy = {0};
    schema_copy(&identity_schema, &store->stored, &copy);
    return copy;
}

int identity_store_save(IdentityStore *store, const Identity *identity, Error *error) {
    if (schema_equal(&identity_schema, identity, &store->stored))
        return 0;
    int r = stored_write(store->path, FORMAT_VERSION, &identity_schema, identity, error);
    if (r < 0)
        return r;
    identity_clear(&store->stored);
    schema_copy(&identity_schema, identity, &store->stored);
    return 0;
}

void identity_pin(Identity *identity, const char *name, const Inventory *inventory) {
    if (streq(identity->name, name))
        return;
    string_set(&identity->name, name);
    /* A host that was named ahead can still have the host name of its image, which is not worth holding it to. */
    const char *hostname = inventory->os.hostname;
    string_set(&identity->hostname, host_name_is_default(hostname) ? NULL : hostname);
}

int identity_store_pin(IdentityStore *store, const char *name, const Inventory *inventory, Error *error) {
    if (streq(store->stored.name, name))
        return 0;
    AUTO(identity_clear) Identity identity = identity_store_copy(store);
    identity_pin(&identity, name, inventory);
    return identity_store_save(store, &identity, error);
}
