#include "controller/runtime/workloads.h"

#include "lib/api/core.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

/* A rollout leaves a cluster without users for moments; its Nodes need not be listed again for that. */
#define LINGER SECONDS(30)
/* libcurl visits every watch of a connection whenever anything arrives on it. */
#define SECRETS_ON_A_CONNECTION 50

typedef struct SecretReader {
    KubeClient *client;
    size_t secret_count;
} SecretReader;

typedef struct Connection {
    Workload workload; /* first, so that each is the other's address */
    Workloads *owner;
    char *secret_name;
    size_t secret_reader;
    KubeCache *secrets;
    KubeBudget budget;
    char *secret_problem;
    size_t user_count;
    Timer linger;
} Connection;

typedef struct WorkloadSubscriber {
    WorkloadChanged changed;
    void *userdata;
} WorkloadSubscriber;

struct Workloads {
    KubeClient *management;
    KubeClientOptions options;
    Map connections; /* by NAMESPACE/CLUSTER */
    Map users;       /* user -> Connection */
    LIST_OF(SecretReader) secret_readers;
    LIST_OF(WorkloadSubscriber) subscribers;
};

static void on_node(const void *before, const void *after, void *userdata) {
    Connection *connection = userdata;
    FOR_EACH(subscriber, &connection->owner->subscribers)
        subscriber->changed(&connection->workload, before, after, subscriber->userdata);
}

static int read_kubeconfig(const Connection *connection, KubeConfig *ret, Error *error) {
    const Secret *secret = kube_cache_get(connection->secrets, connection->workload.namespace, connection->secret_name);
    const KubeCacheState *state = kube_cache_state(connection->secrets);
    if (!state->synced)
        return error_set(error, EIO, "the Secret %s cannot be read: %s", connection->secret_name, state->problem);
    if (!secret)
        return error_set(error, ENOENT, "the Secret %s, with the cluster's kubeconfig under \"value\", does not exist",
                         connection->secret_name);
    AUTO(buffer_clear) Buffer text = {0};
    AUTO(free) char *source = xasprintf("Secret %s", connection->secret_name);
    return secret_read(secret, "value", &text, error)
               ?: kube_config_parse_untrusted(source, text.data, text.size, ret, error);
}

static void use_kubeconfig(Connection *connection, const KubeConfig *config) {
    Workload *workload = &connection->workload;
    if (!workload->client) {
        workload->client =
            kube_client_new(kube_client_loop(connection->owner->management), config, &connection->owner->options);
        workload->nodes = kube_cache_new(workload->client, &(KubeScope){&node_kind});
        kube_cache_set_budget(workload->nodes, workload->budget);
        kube_cache_subscribe(workload->nodes, on_node, connection);
    } else if (!schema_equal(&kube_config_schema, config, kube_client_config(workload->client))) {
        kube_client_reconfigure(workload->client, config);
        kube_cache_restart(workload->nodes); /* it may be another cluster altogether */
    }
}

static void on_secret(UNUSED const void *before, UNUSED const void *after, void *userdata) {
    Connection *connection = userdata;
    const KubeCacheState *state = kube_cache_state(connection->secrets);
    if (!state->synced && !state->problem)
        return;

    Error error;
    AUTO(kube_config_clear) KubeConfig config = {0};
    int r = read_kubeconfig(connection, &config, &error);
    if (r >= 0)
        use_kubeconfig(connection, &config);
    /* A Secret that does not exist yet is the normal start of a cluster. */
    if (r < 0 && kube_cache_objects(connection->secrets)->count > 0 &&
        !streq(error.message, connection->secret_problem))
        log_warning("cluster %s: %s", connection->workload.key, error.message);
    string_set(&connection->secret_problem, r < 0 ? error.message : NULL);
    on_node(NULL, NULL, connection);
}

static void connection_free(Connection *connection) {
    kube_cache_free(connection->workload.nodes);
    kube_client_free(connection->workload.client);
    kube_cache_free(connection->secrets);
    connection->owner->secret_readers.items[connection->secret_reader].secret_count--;
    timer_clear(&connection->linger);
    free(connection->workload.key);
    free(connection->workload.namespace);
    free(connection->workload.cluster);
    free(connection->secret_name);
    free(connection->secret_problem);
    free(connection);
}

static void on_unused(void *userdata) {
    Connection *connection = userdata;
    connection_free(map_remove(&connection->owner->connections, connection->workload.key));
}

static size_t take_secret_reader(Workloads *workloads) {
    size_t at = 0;
    while (at < workloads->secret_readers.count &&
           workloads->secret_readers.items[at].secret_count == SECRETS_ON_A_CONNECTION)
        at++;
    KubeClient *like = workloads->management;
    if (at == workloads->secret_readers.count)
        LIST_APPEND(&workloads->secret_readers)->client =
            kube_client_new(kube_client_loop(like), kube_client_config(like), &workloads->options);
    workloads->secret_readers.items[at].secret_count++;
    return at;
}

static Connection *connection_for(Workloads *workloads, const char *namespace, const char *cluster) {
    AUTO(free) char *key = kube_key(namespace, cluster);
    Connection *connection = map_get(&workloads->connections, key);
    if (connection)
        return connection;

    connection = NEW(Connection);
    *connection = (Connection){
        .workload = {xstrdup(key), xstrdup(namespace), xstrdup(cluster), .budget = &connection->budget},
        .owner = workloads,
        .secret_name = xasprintf("%s-kubeconfig", cluster),
        .secret_reader = take_secret_reader(workloads),
    };
    /* One Secret, by name: the controller holds no other in memory. */
    connection->secrets = kube_cache_new(workloads->secret_readers.items[connection->secret_reader].client,
                                         &(KubeScope){&secret_kind, namespace, connection->secret_name});
    kube_cache_subscribe(connection->secrets, on_secret, connection);
    timer_init(&connection->linger, kube_client_loop(workloads->management), on_unused, connection);
    map_put(&workloads->connections, key, connection);
    return connection;
}

const Workload *workloads_use(Workloads *workloads, const char *user, const char *namespace, const char *cluster) {
    Connection *wanted = cluster ? connection_for(workloads, namespace, cluster) : NULL;
    Connection *left = wanted ? map_put(&workloads->users, user, wanted) : map_remove(&workloads->users, user);
    if (wanted && wanted->user_count++ == 0)
        timer_stop(&wanted->linger);
    if (left && --left->user_count == 0)
        timer_start(&left->linger, LINGER);
    return wanted ? &wanted->workload : NULL;
}

const Workload *workloads_find(const Workloads *workloads, const char *key) {
    return map_get(&workloads->connections, key);
}

/* A connection that works outlives its Secret, which may be deleted before the last Node is. */
static const char *known_problem(const Workload *workload) {
    const KubeCacheState *nodes = workload->nodes ? kube_cache_state(workload->nodes) : NULL;
    if (nodes && nodes->live_since)
        return NULL;
    return ((const Connection *)workload)->secret_problem ?: nodes ? nodes->problem : NULL;
}

bool workload_is_connecting(const Workload *workload) {
    return !known_problem(workload) && !(workload->nodes && kube_cache_state(workload->nodes)->live_since);
}

const char *workload_problem(const Workload *workload) {
    return workload_is_connecting(workload) ? "the connection is still being made" : known_problem(workload);
}

Workloads *workloads_new(KubeClient *management, const KubeClientOptions *options) {
    Workloads *workloads = NEW(Workloads);
    *workloads = (Workloads){.management = management, .options = *options};
    workloads->options.limited_share = true;
    return workloads;
}

void workloads_subscribe(Workloads *workloads, WorkloadChanged changed, void *userdata) {
    *LIST_APPEND(&workloads->subscribers) = (WorkloadSubscriber){changed, userdata};
}

void workloads_free(Workloads *workloads) {
    MAP_FOR_EACH(entry, &workloads->connections)
        connection_free(entry->value);
    map_clear(&workloads->connections);
    map_clear(&workloads->users);
    FOR_EACH(reader, &workloads->secret_readers)
        kube_client_free(reader->client);
    free(workloads->secret_readers.items);
    free(workloads->subscribers.items);
    free(workloads);
}
