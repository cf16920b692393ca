#include <inttypes.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/common/output.h"
#include "lib/api/core.h"
#include "lib/api/enrollment_token.h"
#include "lib/api/rbac.h"
#include "lib/base/encoding.h"
#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/text.h"
#include "lib/kube/endpoint.h"

#define DEFAULT_TTL_SECONDS (24 * 3600)
#define SHORTEST_TTL_SECONDS 600 /* the API server's limit */
#define RANDOM_NAME_LENGTH 6

static const KubeKind cluster_role_kind = {RBAC_GROUP "/v1", "ClusterRole", "clusterroles"};
static const KubeKind binding_kind = {RBAC_GROUP "/v1", "ClusterRoleBinding", "clusterrolebindings"};

/* A token's two objects. */
typedef struct Token {
    KubeClient *client;
    const char *namespace;
    char *account;
    char *binding;
} Token;

static void token_clear(Token *token) {
    free(token->account);
    free(token->binding);
}
DEFINE_AUTO_CLEAR(Token, token_clear)

static int check_names(const Cli *cli, Error *error) {
    FOR_EACH(name, &cli->line.arguments)
        if (!text_is_dns_label(*name))
            return usage_error(error, "\"%s\" cannot be a token's name: use a-z, 0-9 and dashes, at most 63", *name);
    return 0;
}

static Token token_named(const Cli *cli, const char *name) {
    return (Token){
        .client = cli->client,
        .namespace = cli_namespace(cli),
        .account = xasprintf(TOKEN_ACCOUNT_PREFIX "%s", name),
        .binding = xasprintf(TOKEN_CLUSTER_ROLE ":%s:%s", cli_namespace(cli), name),
    };
}

static int ask_about_account(const Token *token, KubeVerb verb, const char *subresource, const json_t *body,
                             json_t **ret, Error *error) {
    const KubeRequest request = {verb, &service_account_kind, token->namespace, token->account, subresource, NULL,
                                 body};
    return kube_request(token->client, &request, ret, error);
}

/* The account goes first: that is what ends the token. -ENOENT if neither object was there. */
static int token_remove(const Token *token, Error *error) {
    int account = ask_about_account(token, KUBE_DELETE, NULL, NULL, NULL, error);
    if (account < 0 && account != -ENOENT)
        return account;
    int r =
        kube_request(token->client, &(KubeRequest){KUBE_DELETE, &binding_kind, .name = token->binding}, NULL, error);
    return r == -ENOENT ? account : r;
}

/* What --json prints of a token. */
static json_t *describe_account(const json_t *object) {
    AUTO(object_meta_clear) ObjectMeta meta = {0};
    AUTO(string_map_clear) StringMap labels = {0};
    Error error;
    if (schema_decode(&object_meta_schema, json_at(object, "metadata"), &meta, &error) < 0 ||
        token_parse_labels(meta_annotation(&meta, ANNOTATION_HOST_LABELS), &labels, &error) < 0)
        log_warning("%s: %s", meta.name ?: "a token", error.message);
    json_t *label_object = json_object();
    FOR_EACH(label, &labels)
        json_object_set_new(label_object, label->key, json_string(label->value));
    return json_pack("{s:s?, s:s?, s:s*, s:b, s:o}", "name", text_after_prefix(meta.name, TOKEN_ACCOUNT_PREFIX),
                     "namespace", meta.namespace, "expires", meta_annotation(&meta, ANNOTATION_EXPIRES), "autoApprove",
                     token_approves_by_itself(&meta), "labels", label_object);
}

static int create_account(const Token *token, const Cli *cli, const char *labels, Error *error) {
    const KubeRequest role = {KUBE_GET, &cluster_role_kind, .name = TOKEN_CLUSTER_ROLE};
    if (kube_request(token->client, &role, NULL, error) == -ENOENT)
        return error_set(error, ENOENT, "Ferrule is not installed in this cluster: it has no ClusterRole %s",
                         role.name);

    json_auto_t *account = kube_object_new(&service_account_kind, token->namespace, token->account);
    if (command_line_has(&cli->line, "auto-approve"))
        kube_object_set_annotation(account, ANNOTATION_AUTO_APPROVE, "true");
    if (!text_is_empty(labels))
        kube_object_set_annotation(account, ANNOTATION_HOST_LABELS, labels);
    return ask_about_account(token, KUBE_CREATE, NULL, account, NULL, error);
}

/* Applied, because deleting an account with kubectl leaves its binding behind. */
static int bind_account(const Token *token, Error *error) {
    json_auto_t *binding = kube_object_new(&binding_kind, NULL, token->binding);
    json_object_update_new(binding,
                           json_pack("{s:{s:s, s:s, s:s}, s:[{s:s, s:s, s:s}]}", "roleRef", "apiGroup", RBAC_GROUP,
                                     "kind", cluster_role_kind.name, "name", TOKEN_CLUSTER_ROLE, "subjects", "kind",
                                     service_account_kind.name, "namespace", token->namespace, "name", token->account));
    const KubeRequest request = {KUBE_APPLY, &binding_kind, .name = token->binding, .body = binding};
    return kube_request(token->client, &request, NULL, error);
}

static int issue(const Token *token, int64_t ttl, char **ret_secret, json_t **ret_account, Error *error) {
    json_auto_t *request = json_pack("{s:{s:I}}", "spec", "expirationSeconds", (json_int_t)ttl);
    json_auto_t *reply = NULL;
    int r = ask_about_account(token, KUBE_CREATE, "token", request, &reply, error);
    if (r < 0)
        return r;
    int64_t granted = json_integer_value(json_at(reply, "spec.expirationSeconds"));
    if (granted > 0 && granted < ttl) {
        AUTO(free) char *life = clock_format_duration(granted);
        log_warning("the cluster has shortened the token's life to %s (%" PRId64 " s, not %" PRId64 " s)", life,
                    granted, ttl);
    }
    *ret_secret = xstrdup(json_text_at(reply, "status.token"));
    json_auto_t *patch = json_object();
    kube_object_set_annotation(patch, ANNOTATION_EXPIRES, json_text_at(reply, "status.expirationTimestamp"));
    return ask_about_account(token, KUBE_MERGE_PATCH, NULL, patch, ret_account, error);
}

/* A JSON string is a YAML one too. */
static void append_setting(Buffer *out, const char *key, const char *value) {
    json_auto_t *string = value ? json_string(value) : NULL;
    AUTO(free) char *quoted = string ? json_to_text(string) : NULL;
    if (quoted)
        buffer_printf(out, "      %s: %s\n", key, quoted);
}

/* The operator's proxy is not the hosts', so it is left out. */
static char *format_kubeconfig(const Token *token, const char *server, const char *secret) {
    const KubeConfig *own = kube_client_config(token->client);
    AUTO(free) char *authority = own->ca_pem ? base64_encode(own->ca_pem, strlen(own->ca_pem)) : NULL;
    Buffer out = {0};
    buffer_append_text(&out, "apiVersion: v1\nkind: Config\ncurrent-context: ferrule\n"
                             "clusters:\n  - name: ferrule\n    cluster:\n");
    append_setting(&out, "server", server ?: own->server);
    append_setting(&out, "tls-server-name", own->tls_server_name);
    append_setting(&out, "certificate-authority-data", authority);
    buffer_append_text(&out,
                       "contexts:\n  - name: ferrule\n    context:\n      cluster: ferrule\n      user: ferrule\n");
    append_setting(&out, "namespace", token->namespace);
    buffer_append_text(&out, "users:\n  - name: ferrule\n    user:\n");
    append_setting(&out, "token", secret);
    return buffer_take(&out);
}

static int read_create_flags(const Cli *cli, int64_t *ttl, char **labels, char **server, Error *error) {
    int r = cli_duration_flag(cli, "ttl", ttl, error);
    if (r < 0)
        return r;
    if (*ttl < SHORTEST_TTL_SECONDS)
        return usage_error(error, "--ttl must be at least 10m");

    AUTO(string_list_clear) StringList pairs = command_line_values(&cli->line, "label");
    AUTO(string_map_clear) StringMap parsed = {0};
    *labels = string_list_join(&pairs, ",");
    if (token_parse_labels(*labels, &parsed, error) < 0)
        return error_wrap(error, USAGE_ERRNO, "--label");
    *server = xstrdup(command_line_value(&cli->line, "server"));
    return *server && endpoint_normalize_server(server, error) < 0 ? error_wrap(error, USAGE_ERRNO, "--server") : 0;
}

static int run_create(Cli *cli, Error *error) {
    int64_t ttl = DEFAULT_TTL_SECONDS;
    AUTO(free) char *labels = NULL, *server = NULL, *secret = NULL, *random_name = random_id();
    random_name[RANDOM_NAME_LENGTH] = '\0';
    const char *name = cli->line.arguments.count > 0 ? cli->line.arguments.items[0] : random_name;
    int r = read_create_flags(cli, &ttl, &labels, &server, error) ?: check_names(cli, error) ?: cli_connect(cli, error);
    if (r < 0)
        return r;
    AUTO(token_clear) Token token = token_named(cli, name);
    r = create_account(&token, cli, labels, error);
    if (r < 0)
        return r;

    json_auto_t *account = NULL;
    r = bind_account(&token, error) ?: issue(&token, ttl, &secret, &account, error);
    if (r < 0) {
        token_remove(&token, NULL);
        return r;
    }
    AUTO(free) char *kubeconfig = format_kubeconfig(&token, server, secret);
    json_auto_t *description = describe_account(account);
    json_object_set_new(description, "kubeconfig", json_string(kubeconfig));
    const char *address = server ?: kube_client_config(cli->client)->server;
    if (strstr(address, "/k8s/clusters/"))
        log_warning("%s is Rancher's proxy, which passes on no client certificate, so hosts cannot connect through it. "
                    "Use the context of the authorized cluster endpoint.",
                    address);
    if (cli->json) {
        print_json(description);
        return 0;
    }
    fputs(kubeconfig, stdout);
    log_info("the token %s enrolls hosts into the namespace %s until %s", name, token.namespace,
             json_text_at(description, "expires") ?: "it is deleted");
    return 0;
}

static void add_token_row(Table *table, const json_t *token) {
    Timestamp expires;
    bool known = timestamp_parse(json_text_at(token, "expires") ?: "", &expires);
    int64_t left = known ? expires.seconds - timestamp_now().seconds : 0;
    AUTO(free) char *life = left > 0 ? clock_format_duration(left) : xstrdup(known ? "expired" : "unknown");

    AUTO(string_list_clear) StringList pairs = {0};
    const char *key;
    json_t *value;
    json_object_foreach(json_at(token, "labels"), key, value)
        string_list_take(&pairs, xasprintf("%s=%s", key, json_string_value(value)));
    AUTO(free) char *labels = string_list_join(&pairs, ",");
    table_add_row(table, json_text_at(token, "name"), life, json_is_true(json_at(token, "autoApprove")) ? "yes" : "no",
                  labels);
}

static int run_list(Cli *cli, Error *error) {
    json_auto_t *accounts = NULL;
    int r = cli_connect(cli, error);
    r = r ?: kube_list(cli->client, &(KubeScope){&service_account_kind, cli_namespace(cli)}, &accounts, error);
    if (r < 0)
        return r;

    json_auto_t *tokens = json_array();
    AUTO(table_clear) Table table = {0};
    table_add_heading(&table, "NAME", "EXPIRES IN", "AUTO-APPROVE", "LABELS");
    size_t index;
    json_t *account;
    json_array_foreach(accounts, index, account) {
        if (!text_after_prefix(json_text_at(account, "metadata.name"), TOKEN_ACCOUNT_PREFIX))
            continue;
        json_t *token = describe_account(account);
        add_token_row(&table, token);
        json_array_append_new(tokens, token);
    }
    json_auto_t *document = json_pack("{s:O}", "items", tokens);
    if (cli->json)
        print_json(document);
    else if (json_array_size(tokens) > 0)
        table_print(&table);
    else
        print_line(COLOUR_NONE, "There is no enrollment token in the namespace %s.", cli_namespace(cli));
    return 0;
}

static int run_delete(Cli *cli, Error *error) {
    int r = check_names(cli, error) ?: cli_connect(cli, error);
    if (r < 0)
        return r;
    json_auto_t *document = json_pack("{s:[]}", "deleted");
    int status = EXIT_SUCCESS;
    FOR_EACH(name, &cli->line.arguments) {
        AUTO(token_clear) Token token = token_named(cli, *name);
        r = token_remove(&token, error);
        if (r == -ENOENT)
            error_format(error, 0, "there is no token %s in the namespace %s", *name, token.namespace);
        if (r < 0) {
            log_error("%s", error->message);
            status = EXIT_FAILURE;
            continue;
        }
        json_array_append_new(json_at(document, "deleted"),
                              json_pack("{s:s, s:s}", "name", *name, "namespace", token.namespace));
        if (!cli->json)
            print_line(COLOUR_NONE, "Deleted the token %s.", *name);
    }
    if (cli->json)
        print_json(document);
    return status;
}

const Command token_create_command = {
    .name = "token create",
    .usage = "[NAME]",
    .section = COMMAND_FOR_FLEET,
    .summary = "Print an enrollment kubeconfig for hosts",
    .details = "Save it as /etc/ferrule/kubeconfig in an image, or give it to `ferrulectl enroll` on a host.",
    .flags =
        (const Flag[]){
            {"ttl", 0, "DURATION", "how long it is valid, at least 10m (default: 24h)"},
            {"auto-approve", 0, NULL, "approve hosts of new names at once; they start in maintenance"},
            {"label", 0, "KEY=VALUE", "a label for the hosts that enroll with it; may be repeated"},
            {"server", 0, "URL", "where hosts reach the API server (default: where this command does)"},
            {0},
        },
    .max_arguments = 1,
    .run = run_create,
};

const Command token_list_command = {
    .name = "token list",
    .section = COMMAND_FOR_FLEET,
    .summary = "List the enrollment tokens",
    .run = run_list,
};

const Command token_delete_command = {
    .name = "token delete",
    .usage = "NAME...",
    .section = COMMAND_FOR_FLEET,
    .summary = "Revoke enrollment tokens; hosts that have enrolled stay",
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .run = run_delete,
};
