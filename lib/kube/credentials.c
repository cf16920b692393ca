#include "lib/kube/credentials.h"

#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/schema.h"
#include "lib/base/text.h"
#include "lib/kube/pem.h"

#define FILE_LIFETIME MINUTES(1)
#define PLUGIN_TIME_LIMIT MINUTES(1)
#define TIME_TO_LOG_IN MINUTES(15) /* for a person, in a browser */
#define MAX_TOKEN_BYTES (64 * 1024)
#define UTF8_BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct Login {
    char *token;
    char *certificate_pem;
    char *key_pem;
    Timestamp expires;
} Login;

/* clang-format off */
static DEFINE_SCHEMA(login_schema, Login,
    FIELD(Login, token, "status.token"),
    FIELD(Login, certificate_pem, "status.clientCertificateData"),
    FIELD(Login, key_pem, "status.clientKeyData"),
    FIELD(Login, expires, "status.expirationTimestamp"));
/* clang-format on */

static void login_clear(Login *login) {
    schema_clear(&login_schema, login);
}
DEFINE_AUTO_CLEAR(Login, login_clear)

int token_validate(const char *token, Error *error) {
    if (text_is_empty(token))
        return error_set(error, EINVAL, "the token is empty");
    for (const char *c = token; *c; c++)
        if (*c <= ' ' || *c > '~')
            return error_set(error, EINVAL, "the token holds a blank, a line break or a character outside ASCII");
    return 0;
}

int token_read_file(const char *path, char **ret, Error *error) {
    AUTO(buffer_clear) Buffer contents = {0};
    int r = file_read(path, MAX_TOKEN_BYTES, &contents, error);
    if (r < 0)
        return r;
    string_take(ret, text_trim(xstrdup(text_after_prefix(contents.data, UTF8_BYTE_ORDER_MARK) ?: contents.data)));
    r = token_validate(*ret, error);
    return r < 0 ? error_wrap(error, r, "%s", path) : 0;
}

static int read_pem_file(const char *path, char **ret, Error *error) {
    AUTO(buffer_clear) Buffer contents = {0};
    int r = path ? file_read(path, PEM_MAX_BYTES, &contents, error) : 0;
    if (path && r >= 0)
        string_take(ret, buffer_take(&contents));
    return r;
}

/* What the kubeconfig itself gives; a plugin's answer is laid over it. */
static int read_login(const KubeConfig *config, Login *login, Error *error) {
    login->token = xstrdup(config->token);
    login->certificate_pem = xstrdup(config->certificate_pem);
    login->key_pem = xstrdup(config->key_pem);
    int r = config->token_file ? token_read_file(config->token_file, &login->token, error) : 0;
    r = r ?: read_pem_file(config->certificate_file, &login->certificate_pem, error);
    return r ?: read_pem_file(config->key_file, &login->key_pem, error);
}

static bool reads_files(const KubeConfig *config) {
    return config->token_file || config->certificate_file || config->key_file;
}

static void adopt(Credentials *credentials, Login *login) {
    bool new_certificate = !streq(credentials->certificate_pem, login->certificate_pem);
    string_take(&credentials->token, TAKE(login->token));
    string_take(&credentials->certificate_pem, TAKE(login->certificate_pem));
    string_take(&credentials->key_pem, TAKE(login->key_pem));

    credentials->good_until = reads_files(credentials->config) ? clock_monotonic() + FILE_LIFETIME : UINT64_MAX;
    if (login->expires.seconds) {
        /* At least a moment, so that a wrong clock cannot keep the plugin running without a pause. */
        int64_t left = login->expires.seconds - timestamp_now().seconds - 1;
        credentials->good_until = clock_monotonic() + SECONDS(left > 1 ? left : 1);
    }
    credentials->ready(NULL, new_certificate, credentials->userdata);
}

static int read_plugin_answer(const ChildResult *result, Login *login, Error *error) {
    if (result->end != CHILD_EXITED)
        return error_set(error, EIO,
                         result->end == CHILD_TIMED_OUT ? "it did not finish in time" : "it prints too much");
    if (result->exit_status != 0)
        return error_set(error, EIO, "exit status %d: %s", result->exit_status, text_trim(result->errors.data) ?: "");

    json_auto_t *json = NULL;
    if (json_parse(result->output.data, result->output.size, &json, NULL) < 0) /* the cause could quote a token */
        return error_set(error, EINVAL, "it printed no valid JSON");
    int r = schema_decode(&login_schema, json, login, error);
    if (r < 0)
        return r;
    if (!json_text_at(json, "status.token") && !json_text_at(json, "status.clientKeyData"))
        return error_set(error, EINVAL, "it gave neither a token nor a certificate");
    return login->token ? token_validate(login->token, error) : 0;
}

static void on_plugin_done(const ChildResult *result, void *userdata) {
    Credentials *credentials = userdata;
    Error error;
    AUTO(login_clear) Login login = {0};
    int r = read_login(credentials->config, &login, &error) ?: read_plugin_answer(result, &login, &error);
    child_free(TAKE(credentials->plugin));
    if (r >= 0) {
        adopt(credentials, &login);
        return;
    }
    error_prepend(&error, "the credential plugin %s failed", credentials->config->exec->command);
    credentials->ready(error.message, false, credentials->userdata);
}

static char *describe_to_plugin(const KubeConfig *config) {
    json_auto_t *info = json_pack("{s:s, s:s, s:{s:b}}", "apiVersion", config->exec->api_version, "kind",
                                  "ExecCredential", "spec", "interactive", false);
    if (config->exec->provide_cluster_info) {
        AUTO(free) char *authority = config->ca_pem ? base64_encode(config->ca_pem, strlen(config->ca_pem)) : NULL;
        json_put_at(info, "spec.cluster",
                    json_pack("{s:s, s:s*, s:s*, s:s*, s:o*}", "server", config->server, "tls-server-name",
                              config->tls_server_name, "certificate-authority-data", authority, "proxy-url",
                              config->proxy_url, "config",
                              json_loads(config->exec->cluster_config ?: "", JSON_DECODE_ANY, NULL)));
    }
    return json_to_text(info);
}

static int start_plugin(Credentials *credentials, Error *error) {
    const KubeExec *exec = credentials->config->exec;
    AUTO(string_list_clear) StringList argv = {0};
    string_list_add(&argv, exec->command);
    FOR_EACH(argument, &exec->arguments)
        string_list_add(&argv, *argument);
    string_list_take(&argv, NULL);

    AUTO(string_map_clear) StringMap environment = {0};
    FOR_EACH(variable, &exec->environment)
        if (variable->name)
            string_map_set(&environment, variable->name, variable->value ?: "");
    AUTO(free) char *info = describe_to_plugin(credentials->config);
    string_map_set(&environment, "KUBERNETES_EXEC_INFO", info);

    const ChildCommand command = {
        .argv = (const char *const *)argv.items,
        .environment = &environment,
        .time_limit = isatty(STDERR_FILENO) ? TIME_TO_LOG_IN : PLUGIN_TIME_LIMIT,
        .shows_errors = true,
        .max_output_bytes = PEM_MAX_BYTES,
    };
    int r = child_start(credentials->loop, &command, on_plugin_done, credentials, &credentials->plugin, error);
    if (r == -ENOENT && exec->install_hint)
        return error_set(error, r, "%s is not installed: %s", exec->command, exec->install_hint);
    return r;
}

void credentials_init(Credentials *credentials, sd_event *loop, const KubeConfig *config, CredentialsReady ready,
                      void *userdata) {
    *credentials = (Credentials){.loop = loop, .config = config, .ready = ready, .userdata = userdata};
}

bool credentials_are_fresh(const Credentials *credentials) {
    return clock_monotonic() < credentials->good_until;
}

void credentials_refresh(Credentials *credentials) {
    if (credentials->plugin)
        return;
    Error error;
    AUTO(login_clear) Login login = {0};
    const KubeConfig *config = credentials->config;
    if ((config->exec ? start_plugin(credentials, &error) : read_login(config, &login, &error)) < 0)
        credentials->ready(error.message, false, credentials->userdata);
    else if (!config->exec)
        adopt(credentials, &login);
}

bool credentials_expire(Credentials *credentials) {
    if (!credentials->config->exec && !reads_files(credentials->config))
        return false;
    credentials->good_until = 0;
    return true;
}

void credentials_clear(Credentials *credentials) {
    Credentials old = TAKE(*credentials);
    child_free(old.plugin);
    free(old.token);
    free(old.certificate_pem);
    free(old.key_pem);
}
