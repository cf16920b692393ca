#include "controller/upgrade/extension.h"

#include "controller/runtime/reconciler.h"
#include "controller/upgrade/answers.h"
#include "controller/upgrade/certificate.h"
#include "controller/upgrade/upgrades.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/http/listener.h"
#include "lib/http/server.h"

#define EXTENSION_NAME "ferrule-extension" /* of the Secret and the Service */
#define RENEWAL_INTERVAL MINUTES(60)
#define LISTEN_RETRY SECONDS(10)

struct Extension {
    Manager *manager;
    const char *address;
    const char *namespace;
    char *host;
    Upgrades *upgrades;
    KubeCache *secret;
    Reconciler *renewer;
    Timer look;
    ServingPair pair;
    HttpServer *server;
};

static const Secret *find_secret(const Extension *self) {
    return kube_cache_get(self->secret, self->namespace, EXTENSION_NAME);
}

static json_t *discover(UNUSED const json_t *request, UNUSED void *userdata) {
    return answer_discovery();
}

static json_t *can_update_machine(const json_t *request, UNUSED void *userdata) {
    return answer_can_update_machine(request);
}

static json_t *can_update_machine_set(const json_t *request, UNUSED void *userdata) {
    return answer_can_update_machine_set(request);
}

static json_t *update_machine(const json_t *request, void *userdata) {
    const Extension *self = userdata;
    const json_t *machine = json_at(request, "desired.machine");
    AUTO(free) char *wait =
        request_is_for_our_machine(request)
            ? upgrades_describe_wait(self->upgrades, json_text_at(machine, "metadata.namespace") ?: "",
                                     json_text_at(machine, "metadata.name") ?: "",
                                     json_text_at(machine, "spec.version"))
            : NULL;
    return answer_update_machine(wait);
}

static const HttpRoute routes[] = {
    {"/" HOOKS_API_VERSION "/discovery", .answer = discover},
    {"/" HOOKS_API_VERSION "/canupdatemachine/" HANDLER_CAN_UPDATE_MACHINE, .answer = can_update_machine},
    {"/" HOOKS_API_VERSION "/canupdatemachineset/" HANDLER_CAN_UPDATE_MACHINE_SET, .answer = can_update_machine_set},
    {"/" HOOKS_API_VERSION "/updatemachine/" HANDLER_UPDATE_MACHINE, .answer = update_machine},
    {0},
};

static int listen_with_pair(Extension *self, Error *error) {
    int listener = listener_open_tcp(self->address, error);
    const HttpOptions options = {routes, self, self->pair.certificate, self->pair.key};
    return listener < 0 ? listener : http_server_new(self->manager->loop, listener, &options, &self->server, error);
}

static void follow_secret(void *userdata) {
    Extension *self = userdata;
    const Secret *secret = find_secret(self);
    upgrades_turn_on(self->upgrades, secret);
    AUTO(serving_pair_clear) ServingPair pair =
        secret ? certificates_read(secret, self->host, timestamp_now()) : (ServingPair){0};
    if (self->server && streq(pair.certificate, self->pair.certificate))
        return;
    http_server_free(TAKE(self->server));
    serving_pair_clear(&self->pair);
    self->pair = TAKE(pair);
    Error error;
    if (self->pair.key && listen_with_pair(self, &error) < 0) {
        log_error("--extension-addr: %s", error.message);
        timer_start(&self->look, LISTEN_RETRY);
    } else if (self->server) {
        log_info("serving updates in place on %s, as %s", self->address, self->host);
    }
}

static void renew(const Pass *pass, Plan *plan, void *userdata) {
    const Extension *self = userdata;
    const Secret *secret = find_secret(self);
    if (!secret)
        return;
    json_t *patch = NULL;
    Error error;
    if (certificates_renew(secret, self->host, pass->now, &patch, &error) < 0)
        log_error("%s", error.message);
    plan_patch(plan, &secret_kind, &secret->meta, patch);
    plan_again_after(plan, RENEWAL_INTERVAL);
}

static void on_secret(UNUSED const void *before, UNUSED const void *after, void *userdata) {
    Extension *self = userdata;
    timer_start(&self->look, 0);
    reconciler_enqueue(self->renewer, self->namespace, EXTENSION_NAME);
}

Extension *extension_new(Manager *manager, const char *address, const char *host) {
    Extension *self = NEW(Extension);
    const char *namespace = kube_client_config(manager->client)->namespace;
    *self = (Extension){
        .manager = manager,
        .address = address,
        .namespace = namespace,
        .host = host ? xstrdup(host) : xasprintf(EXTENSION_NAME ".%s.svc", namespace),
        .upgrades = upgrades_new(manager),
        .secret = kube_cache_new(manager->client, &(KubeScope){&secret_kind, namespace, EXTENSION_NAME}),
        .renewer = reconciler_new(manager, "extension-certificate", renew, self),
    };
    timer_init(&self->look, manager->loop, follow_secret, self);
    kube_cache_subscribe(self->secret, on_secret, self);
    return self;
}

void extension_free(Extension *self) {
    if (!self)
        return;
    http_server_free(self->server);
    serving_pair_clear(&self->pair);
    timer_clear(&self->look);
    kube_cache_free(self->secret);
    upgrades_free(self->upgrades);
    free(self->host);
    free(self);
}
