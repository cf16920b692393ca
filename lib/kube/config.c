#include "lib/kube/config.h"

#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/base/yaml_schema.h"
#include "lib/kube/credentials.h"
#include "lib/kube/endpoint.h"
#include "lib/kube/pem.h"

#define EXEC_EXTENSION "client.authentication.k8s.io/exec"
#define SERVICE_ACCOUNT_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"

/* clang-format off */
static DEFINE_SCHEMA(variable_schema, KubeExecVariable,
    FIELD(KubeExecVariable, name, "name"),
    FIELD(KubeExecVariable, value, "value"));

static DEFINE_SCHEMA(kube_exec_schema, KubeExec,
    FIELD(KubeExec, api_version, "apiVersion"),
    FIELD(KubeExec, command, "command"),
    FIELD(KubeExec, arguments, "args"),
    FIELD_LIST(KubeExec, environment, "env", variable_schema),
    FIELD(KubeExec, install_hint, "installHint"),
    FIELD(KubeExec, interactive_mode, "interactiveMode"),
    FIELD(KubeExec, provide_cluster_info, "provideClusterInfo"),
    FIELD(KubeExec, cluster_config, "clusterConfig"));

DEFINE_SCHEMA(kube_config_schema, KubeConfig,
    FIELD(KubeConfig, server, "server"),
    FIELD(KubeConfig, tls_server_name, "tlsServerName"),
    FIELD(KubeConfig, proxy_url, "proxyURL"),
    FIELD(KubeConfig, ca_pem, "ca"),
    FIELD(KubeConfig, namespace, "namespace"),
    FIELD(KubeConfig, certificate_pem, "certificate"),
    FIELD(KubeConfig, certificate_file, "certificateFile"),
    FIELD(KubeConfig, key_pem, "key"),
    FIELD(KubeConfig, key_file, "keyFile"),
    FIELD(KubeConfig, token, "token"),
    FIELD(KubeConfig, token_file, "tokenFile"),
    FIELD_POINTER(KubeConfig, exec, "exec", kube_exec_schema));
/* clang-format on */

/* Several files merge as they do for kubectl: the first to give a name or a current context wins. */
typedef LIST_OF(YamlNode) Documents;

static void documents_clear(Documents *documents) {
    FOR_EACH(document, documents)
        yaml_tree_clear(document);
    free(documents->items);
}
DEFINE_AUTO_CLEAR(Documents, documents_clear)

/* kubectl writes "" for what is not set. */
static const YamlNode *setting(const YamlNode *mapping, const char *key) {
    const YamlNode *node = yaml_tree_get(mapping, key);
    bool empty = !node || (node->length == 0 && node->children.count == 0);
    return empty ? NULL : node;
}

static int read_text(const YamlNode *node, char **ret, Error *error) {
    if (node && node->kind != YAML_KIND_SCALAR)
        return yaml_tree_error(error, node, "%s must be text", node->key);
    if (node)
        *ret = text_trim(xstrdup(node->text));
    return 0;
}

/* A relative path starts at the file that gives it. */
static int read_path(const YamlNode *node, char **ret, Error *error) {
    int r = read_text(node, ret, error);
    if (r < 0 || !node || (*ret)[0] == '/')
        return r;
    AUTO(free) char *folder = file_folder_of(node->source);
    string_take(ret, xasprintf("%s/%s", folder, *ret));
    return 0;
}

typedef struct PemSetting {
    const char *data_key;
    const char *file_key;
    bool (*is_valid)(const char *pem);
    const char *what;
} PemSetting;

static const PemSetting authority_setting = {"certificate-authority-data", "certificate-authority", pem_has_certificate,
                                             "PEM certificate"};
static const PemSetting certificate_setting = {"client-certificate-data", "client-certificate", pem_has_certificate,
                                               "PEM certificate"};
static const PemSetting key_setting = {"client-key-data", "client-key", pem_has_key, "unencrypted PEM private key"};

/* Reads inline data, or else a file, whose name is then given too. */
static int read_pem(const YamlNode *mapping, const PemSetting *pem, char **ret_pem, char **ret_file, Error *error) {
    const YamlNode *data = setting(mapping, pem->data_key);
    const YamlNode *node = data ?: setting(mapping, pem->file_key);
    if (!node)
        return 0;
    AUTO(free) char *text = NULL;
    int r = data ? read_text(node, &text, error) : read_path(node, &text, error);
    if (r < 0)
        return r;

    Error cause;
    AUTO(buffer_clear) Buffer contents = {0};
    r = data ? base64_decode(text, &contents, &cause) : file_read(text, PEM_MAX_BYTES, &contents, &cause);
    if (r < 0)
        return yaml_tree_error(error, node, "%s: %s", node->key, cause.message);
    if (!pem->is_valid(buffer_text(&contents)))
        return yaml_tree_error(error, node, "%s holds no %s", node->key, pem->what);
    *ret_pem = buffer_take(&contents);
    if (!data && ret_file)
        *ret_file = TAKE(text);
    return 0;
}

static int refuse_keys(const YamlNode *mapping, const char *const *keys, const char *why, Error *error) {
    for (; *keys; keys++) {
        const YamlNode *node = setting(mapping, *keys);
        if (node)
            return yaml_tree_error(error, node, "%s %s", *keys, why);
    }
    return 0;
}

static int read_url(const YamlNode *node, int (*normalize)(char **url, Error *error), char **ret, Error *error) {
    Error cause;
    int r = read_text(node, ret, error);
    if (r >= 0 && node && normalize(ret, &cause) < 0)
        return yaml_tree_error(error, node, "%s: %s", node->key, cause.message);
    return r;
}

static int read_cluster(const YamlNode *cluster, KubeConfig *config, Error *error) {
    const YamlNode *insecure = setting(cluster, "insecure-skip-tls-verify");
    bool skip_verify = false;
    int r = insecure ? yaml_schema_load_bool(insecure, &skip_verify, error) : 0;
    if (r < 0)
        return r;
    if (skip_verify)
        return yaml_tree_error(error, insecure,
                               "insecure-skip-tls-verify is refused: give the server's certificate-authority instead");
    if (!setting(cluster, "server"))
        return yaml_tree_error(error, cluster, "the cluster has no server");

    r = read_url(setting(cluster, "server"), endpoint_normalize_server, &config->server, error);
    r = r ?: read_url(setting(cluster, "proxy-url"), endpoint_normalize_proxy, &config->proxy_url, error);
    r = r ?: read_url(setting(cluster, "tls-server-name"), endpoint_normalize_name, &config->tls_server_name, error);
    return r ?: read_pem(cluster, &authority_setting, &config->ca_pem, NULL, error);
}

static int read_exec(const YamlNode *node, KubeConfig *config, Error *error) {
    if (!node)
        return 0;
    KubeExec *exec = config->exec = NEW(KubeExec);
    int r = yaml_schema_load(&kube_exec_schema, node, UNKNOWN_KEYS_IGNORED, exec, error);
    if (r < 0)
        return r;
    if (text_is_empty(exec->command) || text_is_empty(exec->api_version))
        return yaml_tree_error(error, node, "exec needs a command and an apiVersion");
    if (streq(exec->interactive_mode, "Always"))
        return yaml_tree_error(error, node, "exec plugins get no terminal, so interactiveMode cannot be Always");
    if (!strchr(exec->command, '/')) /* it is looked up in PATH */
        return 0;
    free(TAKE(exec->command));
    return read_path(setting(node, "command"), &exec->command, error);
}

static int read_token(const YamlNode *user, KubeConfig *config, Error *error) {
    Error cause;
    const YamlNode *token = setting(user, "token"), *file = setting(user, "tokenFile");
    int r = read_text(token, &config->token, error) ?: read_path(file, &config->token_file, error);
    if (r < 0)
        return r;
    if (token && token_validate(config->token, &cause) < 0)
        return yaml_tree_error(error, token, "%s", cause.message);
    AUTO(free) char *from_file = NULL;
    if (file && token_read_file(config->token_file, &from_file, &cause) < 0)
        return yaml_tree_error(error, file, "tokenFile: %s", cause.message);
    return 0;
}

static int read_user(const YamlNode *user, KubeConfig *config, Error *error) {
    static const char *const unsupported[] = {"auth-provider", "username", "password", "as", "as-groups", NULL};
    int r = refuse_keys(user, unsupported, "is not supported: use a certificate, a token or an exec plugin", error);
    r = r ?: read_pem(user, &certificate_setting, &config->certificate_pem, &config->certificate_file, error);
    r = r ?: read_pem(user, &key_setting, &config->key_pem, &config->key_file, error);
    if (r < 0)
        return r;
    if (!config->certificate_pem != !config->key_pem)
        return yaml_tree_error(error, user, "a client certificate and its key go together, and only one is given");
    if (config->certificate_pem && !pem_key_matches(config->certificate_pem, config->key_pem))
        return yaml_tree_error(error, user, "the client key is not the client certificate's");
    r = read_token(user, config, error);
    /* As with kubectl, a plugin is not run for a user that has a credential. */
    bool has_credential = config->token || config->token_file || config->certificate_pem;
    return r ?: read_exec(has_credential ? NULL : setting(user, "exec"), config, error);
}

static void read_plugin_extension(const YamlNode *cluster, KubeExec *exec) {
    const YamlNode *extensions = setting(cluster, "extensions");
    string_set(&exec->cluster_config, NULL);
    FOR_EACH(entry, &(extensions ?: &(YamlNode){0})->children) {
        const YamlNode *name = setting(entry, "name"), *value = setting(entry, "extension");
        json_auto_t *json = name && value && streq(name->text, EXEC_EXTENSION) ? yaml_to_json(value) : NULL;
        if (json)
            string_take(&exec->cluster_config, json_to_text(json));
    }
}

/* Finds, say, the `cluster` of the entry in `clusters` that has a name. `mention` is where the name stands. */
static int find_named(const Documents *documents, const char *what, const char *name, const YamlNode *mention,
                      const YamlNode **ret, Error *error) {
    AUTO(free) char *list_key = xasprintf("%ss", what);
    FOR_EACH(document, documents) {
        const YamlNode *list = setting(document, list_key);
        if (!list)
            continue;
        if (list->kind != YAML_KIND_SEQUENCE)
            return yaml_tree_error(error, list, "%s must be a list", list_key);
        FOR_EACH(entry, &list->children) {
            const YamlNode *entry_name = setting(entry, "name");
            if (!entry_name || !streq(entry_name->text, name))
                continue;
            *ret = yaml_tree_get(entry, what);
            if (!*ret || (*ret)->kind == YAML_KIND_SCALAR || (*ret)->kind == YAML_KIND_SEQUENCE)
                return yaml_tree_error(error, *ret ?: entry, "\"%s\" needs a mapping under the key %s", name, what);
            return 0;
        }
    }
    return yaml_tree_error(error, mention, "there is no %s named \"%s\"", what, name ?: "");
}

static int find_context(const Documents *documents, const char *name, const YamlNode **ret, Error *error) {
    const YamlNode *mention = documents->items;
    FOR_EACH(document, documents) {
        if (document->kind != YAML_KIND_MAPPING && document->kind != YAML_KIND_NULL)
            return yaml_tree_error(error, document, "not a kubeconfig: it should be a mapping with clusters and users");
        const YamlNode *current = setting(document, "current-context");
        if (!name && current) {
            name = current->text;
            mention = current;
        }
    }
    if (!name)
        return yaml_tree_error(error, mention, "no current-context is set");
    return find_named(documents, "context", name, mention, ret, error);
}

/* Which files and programs a kubeconfig may name. */
typedef enum PathPolicy {
    PATHS_ANY,
    PATHS_ABSOLUTE,
    PATHS_NONE
} PathPolicy;

static int check_paths(const YamlNode *mapping, PathPolicy policy, Error *error) {
    static const char *const keys[] = {
        "certificate-authority", "client-certificate", "client-key", "tokenFile", "exec", NULL,
    };
    if (policy == PATHS_NONE)
        return refuse_keys(mapping, keys, "is refused: a kubeconfig from a Secret may name no file and no program",
                           error);
    for (const char *const *key = keys; *key && policy == PATHS_ABSOLUTE; key++) {
        const YamlNode *node = setting(mapping, *key), *command = setting(node, "command");
        const char *path = command ? command->text : node ? node->text : NULL;
        if (path && path[0] != '/' && (!command || strchr(path, '/')))
            return yaml_tree_error(error, command ?: node, "a path must be absolute, because the file is copied");
    }
    return 0;
}

static int resolve(const Documents *documents, const char *context_name, PathPolicy paths, KubeConfig *ret,
                   Error *error) {
    const YamlNode *context, *cluster, *user = NULL;
    int r = find_context(documents, context_name, &context, error);
    if (r < 0)
        return r;
    const YamlNode *cluster_name = setting(context, "cluster"), *user_name = setting(context, "user");
    if (!cluster_name)
        return yaml_tree_error(error, context, "the context names no cluster");
    r = find_named(documents, "cluster", cluster_name->text, cluster_name, &cluster, error);
    if (r >= 0 && user_name)
        r = find_named(documents, "user", user_name->text, user_name, &user, error);
    r = r ?: check_paths(cluster, paths, error) ?: check_paths(user, paths, error);
    if (r < 0)
        return r;

    AUTO(kube_config_clear) KubeConfig config = {0};
    const YamlNode *namespace = setting(context, "namespace");
    r = read_cluster(cluster, &config, error) ?: read_user(user, &config, error);
    r = r ?: read_text(namespace, &config.namespace, error);
    if (r < 0)
        return r;
    if (namespace && !text_is_dns_label(config.namespace))
        return yaml_tree_error(error, namespace, "\"%s\" cannot be a namespace's name", config.namespace);
    if (config.exec)
        read_plugin_extension(cluster, config.exec);
    config.namespace = config.namespace ?: xstrdup("default");
    *ret = TAKE(config);
    return 0;
}

static int load_in_cluster(KubeConfig *ret, Error *error) {
    const char *host = getenv("KUBERNETES_SERVICE_HOST"), *port = getenv("KUBERNETES_SERVICE_PORT");
    if (text_is_empty(host) || text_is_empty(port))
        return error_set(error, ENOENT, "no kubeconfig was found: give one with --kubeconfig or KUBECONFIG");

    AUTO(buffer_clear) Buffer authority = {0};
    int r = file_read(SERVICE_ACCOUNT_FOLDER "/ca.crt", PEM_MAX_BYTES, &authority, error);
    if (r < 0)
        return r;
    *ret = (KubeConfig){
        .server = xasprintf(strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host, port),
        .ca_pem = buffer_take(&authority),
        .token_file = xstrdup(SERVICE_ACCOUNT_FOLDER "/token"),
        .namespace = file_read_trimmed(SERVICE_ACCOUNT_FOLDER "/namespace") ?: xstrdup("default"),
    };
    return 0;
}

int kube_config_load(const char *path, const char *context, KubeConfig *ret, Error *error) {
    AUTO(string_list_clear) StringList paths = string_list_split(path ? NULL : getenv("KUBECONFIG"), ":");
    if (path)
        string_list_add(&paths, path);
    else if (paths.count == 0 && getenv("HOME"))
        string_list_take(&paths, xasprintf("%s/.kube/config", getenv("HOME")));

    AUTO(documents_clear) Documents documents = {0};
    FOR_EACH(file, &paths) {
        if (!path && access(*file, F_OK) < 0 && errno == ENOENT)
            continue;
        int r = yaml_tree_read_file(*file, LIST_APPEND(&documents), error);
        if (r < 0)
            return r;
    }
    return documents.count > 0 ? resolve(&documents, context, PATHS_ANY, ret, error) : load_in_cluster(ret, error);
}

static int parse(const char *source, const char *text, size_t size, PathPolicy paths, KubeConfig *ret, Error *error) {
    AUTO(documents_clear) Documents documents = {0};
    int r = yaml_tree_parse(source, text, size, 0, LIST_APPEND(&documents), error);
    return r ?: resolve(&documents, NULL, paths, ret, error);
}

int kube_config_parse(const char *source, const char *text, size_t size, KubeConfig *ret, Error *error) {
    return parse(source, text, size, PATHS_ABSOLUTE, ret, error);
}

int kube_config_parse_untrusted(const char *source, const char *text, size_t size, KubeConfig *ret, Error *error) {
    return parse(source, text, size, PATHS_NONE, ret, error);
}

char *kube_config_hash(const KubeConfig *config) {
    json_auto_t *json = schema_encode(&kube_config_schema, config);
    AUTO(free) char *text = json_to_text(json);
    return sha256_hex(text, strlen(text));
}
