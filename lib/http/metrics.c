#include "lib/http/metrics.h"

#include <sys/param.h>

#include "lib/base/text.h"

#define MAX_LABEL_BYTES 256

Metrics metrics_start(HttpResponse *response) {
    response->content_type = "text/plain; version=0.0.4; charset=utf-8";
    return (Metrics){.out = &response->body};
}

void metrics_family(Metrics *metrics, const char *name, const char *type, const char *help) {
    metrics->family = name;
    buffer_printf(metrics->out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void append_label_value(Buffer *out, const char *value) {
    size_t plain = 0;
    while (value[plain] >= ' ' && value[plain] <= '~' && value[plain] != '"' && value[plain] != '\\')
        plain++;
    if (!value[plain]) {
        buffer_append(out, value, MIN(plain, MAX_LABEL_BYTES));
        return;
    }
    AUTO(free) char *line = text_clean_line(value, MAX_LABEL_BYTES);
    for (const char *c = line; *c; c++) {
        if (*c == '"' || *c == '\\')
            buffer_append_text(out, "\\");
        buffer_append(out, c, 1);
    }
}

/* A fleet has hundreds of thousands of samples, nearly all of them 1, so the usual one gets by without printf. */
void metrics_write(Metrics *metrics, const char *suffix, double value, const char *const *labels) {
    Buffer *out = metrics->out;
    buffer_append_text(out, metrics->family);
    buffer_append_text(out, suffix);
    for (const char *const *label = labels; *label; label += 2) {
        buffer_append_text(out, label == labels ? "{" : "\",");
        buffer_append_text(out, label[0]);
        buffer_append_text(out, "=\"");
        append_label_value(out, label[1] ?: "");
    }
    buffer_append_text(out, *labels ? "\"}" : "");
    if (value == 1)
        buffer_append_text(out, " 1\n");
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
