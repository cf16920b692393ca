#include "cli/common/command.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/common/subject.h"
#include "lib/base/file.h"
#include "lib/base/paths.h"
#include "lib/base/text.h"

#define AGENT_TIMEOUT_SECONDS 30L

DEFINE_AUTO(CURL *, curl_easy_cleanup)

int cli_duration_flag(const Cli *cli, const char *name, int64_t *ret_seconds, Error *error) {
    const char *text = command_line_value(&cli->line, name);
    if (text && !clock_parse_duration(text, ret_seconds))
        return usage_error(error, "--%s: \"%s\" is not a duration such as 90s, 10m, 1h30m or 7d, under 30 years", name,
                           text);
    return 0;
}

int cli_number_flag(const Cli *cli, const char *name, int64_t least, int64_t *ret, Error *error) {
    const char *text = command_line_value(&cli->line, name);
    if (text && (!text_parse_int(text, 10, ret) || *ret < least))
        return usage_error(error, "--%s: \"%s\" is not a whole number of at least %" PRId64, name, text, least);
    return 0;
}

int cli_host_arguments(Cli *cli, Error *error) {
    FOR_EACH(argument, &cli->line.arguments) {
        Subject subject;
        if (subject_parse(argument, 1, &subject, error) < 0)
            return -USAGE_ERRNO;
        if (subject.type != SUBJECT_HOST)
            return usage_error(error, "\"%s\" is not a host", *argument);
        *argument = subject.name;
    }
    return 0;
}

int cli_read_input(const char *path, size_t max_bytes, Buffer *ret, Error *error) {
    if (!streq(path, "-"))
        return file_read(path, max_bytes, ret, error);
    int r = file_read_fd(STDIN_FILENO, max_bytes, ret);
    return r < 0 ? error_set_errno(error, r, "%s", cli_input_name(path)) : 0;
}

const char *cli_input_name(const char *path) {
    return streq(path, "-") ? "standard input" : path;
}

static void append_shell_word(Buffer *command, const char *word) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_./:@";
    const char *quote = word[0] && !word[strspn(word, plain)] ? "" : "'";
    buffer_append_text(command, quote);
    for (const char *c = word; *c; c++)
        *c == '\'' ? buffer_append_text(command, "'\\''") : buffer_append(command, c, 1);
    buffer_append_text(command, quote);
}

char *cli_adapt_command(const Cli *cli, const char *command) {
    static const char *const carried_over[] = {"kubeconfig", "context"};
    const char *rest = text_after_prefix(command, "ferrulectl");
    Buffer adapted = {0};
    buffer_printf(&adapted, "%s%s", rest ? cli->program : "", rest ?: command);
    FOR_EACH_IN_ARRAY(flag, carried_over) {
        const char *value = command_line_value(&cli->line, *flag);
        if (value) {
            buffer_printf(&adapted, " --%s ", *flag);
            append_shell_word(&adapted, value);
        }
    }
    return buffer_take(&adapted);
}

int cli_make_loop(Cli *cli, Error *error) {
    return cli->loop ? 0 : loop_new(&cli->loop, error);
}

int cli_connect(Cli *cli, Error *error) {
    if (cli->client)
        return 0;
    const char *namespace = command_line_value(&cli->line, "namespace");
    if (namespace && !text_is_dns_label(namespace))
        return usage_error(error, "\"%s\" cannot be a namespace's name", namespace);
    AUTO(kube_config_clear) KubeConfig config = {0};
    int r = kube_config_load(command_line_value(&cli->line, "kubeconfig"), command_line_value(&cli->line, "context"),
                             &config, error);
    r = r ?: cli_make_loop(cli, error);
    if (r >= 0)
        cli->client = kube_client_new(cli->loop, &config, &(KubeClientOptions){"ferrulectl", cli->request_timeout});
    return r;
}

const char *cli_namespace(const Cli *cli) {
    return command_line_value(&cli->line, "namespace") ?: kube_client_config(cli->client)->namespace;
}

int cli_get(const Cli *cli, const KubeKind *kind, const char *name, json_t **ret, Error *error) {
    return kube_request(cli->client, &(KubeRequest){KUBE_GET, kind, cli_namespace(cli), name}, ret, error);
}

int cli_read(const Cli *cli, const KubeKind *kind, const char *name, void *ret, Error *error) {
    json_auto_t *object = NULL;
    return cli_get(cli, kind, name, &object, error) ?: schema_decode(kind->schema, object, ret, error);
}

int cli_missing_kind(const KubeKind *kind, Error *error) {
    return error_set(
        error, ENOSYS,
        "this cluster has no kind %s: check that it is the management cluster, and apply the CRDs that came "
        "with this version of Ferrule",
        kind->name);
}

static size_t collect(char *data, size_t size, size_t count, void *buffer) {
    buffer_append(buffer, data, size * count);
    return size * count;
}

static int explain_no_connection(CURL *transfer, const char *path, Error *error) {
    long cause = 0;
    curl_easy_getinfo(transfer, CURLINFO_OS_ERRNO, &cause);
    if (cause == EACCES)
        return error_set(error, EACCES, "%s: only root and the group ferrule may ask the agent", path);
    return error_set(error, ECONNREFUSED, "no agent answers at %s: see `systemctl status ferrule-agent`", path);
}

int cli_ask_agent(const Cli *cli, const char *route, json_t **ret, Error *error) {
    const char *path = command_line_value(&cli->line, "socket") ?: PATH_STATUS_SOCKET;
    AUTO(free) char *url = xasprintf("http://localhost%s", route);
    AUTO(buffer_clear) Buffer body = {0};
    AUTO(curl_easy_cleanup) CURL *transfer = must_allocate(curl_easy_init());
    curl_easy_setopt(transfer, CURLOPT_UNIX_SOCKET_PATH, path);
    curl_easy_setopt(transfer, CURLOPT_URL, url);
    curl_easy_setopt(transfer, CURLOPT_PROXY, "");
    curl_easy_setopt(transfer, CURLOPT_TIMEOUT, AGENT_TIMEOUT_SECONDS);
    curl_easy_setopt(transfer, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, &body);

    CURLcode result = curl_easy_perform(transfer);
    if (result == CURLE_COULDNT_CONNECT)
        return explain_no_connection(transfer, path, error);
    if (result != CURLE_OK)
        return error_set(error, EIO, "the agent at %s: %s", path, curl_easy_strerror(result));
    int r = json_parse(buffer_text(&body), body.size, ret, error);
    return r < 0 ? error_wrap(error, r, "the agent at %s", path) : 0;
}

void cli_clear(Cli *cli) {
    kube_client_free(cli->client);
    sd_event_unref(cli->loop);
    command_line_clear(&cli->line);
}
