#include "cli/operations/order.h"

#include <ctype.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cli/common/interrupts.h"
#include "cli/operations/follow.h"
#include "cli/operations/follower.h"
#include "cli/operations/view.h"
#include "lib/base/encoding.h"
#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

#define MAX_TIMEOUT_SECONDS (7 * 24 * 3600)

bool order_is_plain_word(const char *text, const char *others, size_t max_length) {
    for (const char *c = text; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr(others, *c))
            return false;
    return isalnum((unsigned char)text[0]) && strlen(text) <= max_length;
}

int order_needs_free_hosts(const Order *order, Error *error) {
    FOR_EACH(host, &order->targets.hosts)
        if (host->spec.assignment)
            return error_set(error, EBUSY, "%s is not free: delete its Machine, or if that is gone, use `%s release`",
                             host->meta.name, order->cli->program);
    return 0;
}

int order_ask(const char *question, const char *if_declined, Error *error) {
    if (!isatty(STDIN_FILENO))
        return usage_error(error, "there is no terminal to ask on: add --yes");
    fprintf(stderr, "%s [y/N] ", question);
    char line[16] = "";
    const char *answer = fgets(line, sizeof line, stdin) ? text_lower(text_trim(line)) : "";
    return streq(answer, "y") || streq(answer, "yes") ? 0 : error_set(error, ECANCELED, "%s", if_declined);
}

static int read_limits(const Cli *cli, OperationSpec *spec, Error *error) {
    int r = cli_number_flag(cli, "max-unavailable", 1, &spec->max_unavailable, error);
    r = r ?: cli_number_flag(cli, "max-failures", 0, &spec->max_failures, error);
    r = r ?: cli_duration_flag(cli, "timeout", &spec->timeout_seconds, error);
    if (r >= 0 && command_line_has(&cli->line, "timeout") &&
        (spec->timeout_seconds < 1 || spec->timeout_seconds > MAX_TIMEOUT_SECONDS))
        return usage_error(error, "--timeout must be from 1s to 7d");
    spec->drain.known = command_line_has(&cli->line, "no-drain");
    return r;
}

/* A host does the work of one name only once, even if that operation is long deleted, so no name may come twice. */
static char *make_name(const OperationSpec *spec) {
    AUTO(free) char *work = text_lower(xstrdup(spec->hook ? spec->hook->name : operation_work(spec)));
    AUTO(free) char *random = random_id();
    char date[sizeof "YYYYMMDD-hhmmss"];
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", gmtime_r(&(time_t){timestamp_now().seconds}, &(struct tm){0}));
    return xasprintf("%.40s-%s-%.5s", text_replace(text_replace(work, '_', '-'), '.', '-'), date, random);
}

/* Names the order, and returns its object. */
static json_t *make_object(Order *order, const char *namespace) {
    order->name = make_name(&order->spec);
    if (order->spec.redirect)
        order->spec.redirect->secret_name = xstrdup(order->name);
    OperationSpec spec = order->spec;
    spec.host_names = order->targets.names;
    spec.host_selector = order->targets.selector;
    json_t *object = kube_object_new(&operation_kind, namespace, order->name);
    json_object_set_new(object, "spec", schema_encode(&operation_spec_schema, &spec));
    return object;
}

/* It needs no cluster. */
static int print_object(Order *order, Error *error) {
    const char *namespace = command_line_value(&order->cli->line, "namespace");
    if (namespace && !text_is_dns_label(namespace))
        return usage_error(error, "\"%s\" cannot be a namespace's name", namespace);
    json_auto_t *object = make_object(order, namespace);
    order->cli->json ? print_json(object) : print_yaml(object);
    if (order->kubeconfig)
        log_info(
            "its Secret holds a credential, and is not printed. Make it with: kubectl%s%s create secret generic %s "
            "--type " REDIRECT_SECRET_TYPE " --from-file " REDIRECT_SECRET_KEY "=FILE",
            namespace ? " -n " : "", namespace ?: "", order->name);
    return 0;
}

static int create_operation(const Order *order, const json_t *object, ObjectMeta *ret, Error *error) {
    /* An older CRD would drop what it does not know, and the hosts would do something else than was asked. */
    AUTO(string_map_clear) StringMap query = {0};
    string_map_set(&query, "fieldValidation", "Strict");
    const KubeRequest request = {KUBE_CREATE, &operation_kind, cli_namespace(order->cli), .query = &query,
                                 .body = object};
    json_auto_t *created = NULL;
    int r = kube_request(order->cli->client, &request, &created, error);
    if (r == -ENOENT)
        return cli_missing_kind(&operation_kind, error);
    if (r == -EIO)
        return error_wrap(error, r, "it is not known whether operation/%s was made", order->name);
    return r ?: schema_decode(&object_meta_schema, json_at(created, "metadata"), ret, error);
}

static int create_secret(const Order *order, const ObjectMeta *owner, Error *error) {
    json_auto_t *secret = kube_object_new(&redirect_secret_kind, owner->namespace, order->spec.redirect->secret_name);
    AUTO(free) char *data = base64_encode(order->kubeconfig->data, order->kubeconfig->size);
    json_put_at(secret, "metadata.ownerReferences",
                json_pack("[o]", kube_owner_reference(&operation_kind, owner, false)));
    json_put_at(secret, "type", json_string(REDIRECT_SECRET_TYPE));
    json_put_at(secret, "data." REDIRECT_SECRET_KEY, json_string(data));
    const KubeRequest request = {KUBE_CREATE, &redirect_secret_kind, owner->namespace, .body = secret};
    return kube_request(order->cli->client, &request, NULL, error);
}

static int resume(const Order *order, Error *error) {
    json_auto_t *patch = json_pack("{s:{s:n}}", "spec", "suspend");
    const KubeRequest request = {KUBE_MERGE_PATCH, &operation_kind, cli_namespace(order->cli), order->name,
                                 .body = patch};
    return kube_request(order->cli->client, &request, NULL, error);
}

int order_submit(Order *order, Error *error) {
    /* The operation waits for its Secret, and not the other way round, so that no token is ever left without an owner.
     */
    order->spec.suspend = order->kubeconfig;
    json_auto_t *object = make_object(order, cli_namespace(order->cli));
    AUTO(object_meta_clear) ObjectMeta created = {0};
    int r = create_operation(order, object, &created, error);
    if (r < 0 && r != -EIO)
        free(TAKE(order->name));
    if (r < 0 || !order->kubeconfig)
        return r;
    r = create_secret(order, &created, error) ?: resume(order, error);
    if (r < 0)
        order_withdraw(order);
    return r;
}

void order_withdraw(const Order *order) {
    Error error;
    const KubeRequest request = {KUBE_DELETE, &operation_kind, cli_namespace(order->cli), order->name};
    int r = order->name ? kube_request(order->cli->client, &request, NULL, &error) : 0;
    if (r < 0 && r != -ENOENT)
        log_warning("operation/%s is left behind: %s", order->name, error.message);
}

static int print_submitted(const Order *order, Error *error) {
    AUTO(operation_clear) Operation operation = {0};
    int r = cli_read(order->cli, &operation_kind, order->name, &operation, error);
    json_auto_t *document = r < 0 ? NULL : operation_view_encode(&operation);
    if (document)
        print_json(document);
    return r;
}

int order_run(Order *order, Error *error) {
    Cli *cli = order->cli;
    int r = targets_parse(&order->targets, cli, error) ?: read_limits(cli, &order->spec, error);
    if (r < 0 || command_line_has(&cli->line, "dry-run"))
        return r ?: print_object(order, error);

    r = cli_connect(cli, error) ?: targets_find(&order->targets, cli, error);
    if (r >= 0 && order->confirm) {
        r = order->confirm(order, error);
        targets_pin(&order->targets);
    }
    AUTO(interrupts_clear) Interrupts interrupts = {0};
    r = r ?: interrupts_catch(&interrupts, cli, error) ?: order_submit(order, error);
    if (r < 0)
        return r;
    if (!cli->json)
        print_line(COLOUR_NONE, "operation/%s created", order->name);
    if (!command_line_has(&cli->line, "no-wait"))
        return operation_follow(cli, order->name, true, NO_DEADLINE, error);
    return cli->json ? print_submitted(order, error) : 0;
}

void order_clear(Order *order) {
    operation_spec_clear(&order->spec);
    targets_clear(&order->targets);
    free(order->name);
}
