#include "lib/http/metrics.h"

#include "lib/base/text.h"

#define MAX_NAME_BYTES 64
#define MAX_LABEL_BYTES 256

Metrics metrics_start(HttpResponse *response) {
    response->content_type = "text/plain; version=0.0.4; charset=utf-8";
    return (Metrics){.out = &response->body};
}

void metrics_family(Metrics *metrics, const char *name, const char *type, const char *help) {
    metrics->family = name;
    buffer_printf(metrics->out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static bool is_plain(char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* At most twice MAX_LABEL_BYTES. Returns the end. */
static char *put_label_value(char *out, const char *value) {
    size_t plain = 0;
    for (; plain < MAX_LABEL_BYTES && is_plain(value[plain]); plain++)
        out[plain] = value[plain];
    if (!value[plain])
        return out + plain;
    AUTO(free) char *line = text_clean_line(value, MAX_LABEL_BYTES);
    for (const char *c = line; *c; c++) {
        if (*c == '"' || *c == '\\')
            *out++ = '\\';
        *out++ = *c;
    }
    return out;
}

/* A fleet has hundreds of thousands of labels, so they get by without printf. Each is followed by a comma. */
static void append_labels(Buffer *out, const char *const *labels) {
    for (; *labels; labels += 2) {
        char text[MAX_NAME_BYTES + 2 * MAX_LABEL_BYTES + sizeof "=\"\","];
        char *end = stpcpy(mempcpy(text, labels[0], strnlen(labels[0], MAX_NAME_BYTES)), "=\"");
        end = stpcpy(put_label_value(end, labels[1] ?: ""), "\",");
        buffer_append(out, text, (size_t)(end - text));
    }
}

void metrics_format_first_labels(Metrics *metrics, Buffer *storage, const char *const *labels) {
    buffer_drop_front(storage, storage->size);
    append_labels(storage, labels);
    metrics->first_labels = storage;
}

void metrics_write(Metrics *metrics, const char *suffix, double value, const char *const *labels) {
    Buffer *out = metrics->out;
    buffer_append_text(out, metrics->family);
    if (*suffix)
        buffer_append_text(out, suffix);
    if (metrics->first_labels || *labels) {
        buffer_append(out, "{", 1);
        if (metrics->first_labels)
            buffer_append(out, metrics->first_labels->data, metrics->first_labels->size);
        append_labels(out, labels);
        out->data[out->size - 1] = '}';
    }
    if (value == 0 || value == 1)
        buffer_append(out, value == 0 ? " 0\n" : " 1\n", 3);
    else
        buffer_printf(out, " %.15g\n", value);
}

void metrics_sample_requests(Metrics *metrics, const KubeClient *client) {
    static const char *const codes[] = {"none", "1xx", "2xx", "3xx", "4xx", "5xx"};
    for (size_t verb = 0; client && verb < KUBE_VERB_COUNT; verb++) {
        const uint64_t *counts = kube_client_stats(client)->requests[verb];
        for (size_t code = 0; code < ARRAY_SIZE(codes); code++)
            if (counts[code] > 0)
                metrics_sample(metrics, counts[code], "verb", kube_verb_names[verb], "code", codes[code]);
    }
}
