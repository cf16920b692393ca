/* Writes Prometheus' text format into a response. */
#pragma once

#include "lib/http/server.h"
#include "lib/kube/client.h"

typedef struct Metrics {
    Buffer *out;
    const char *family;
    const Buffer *first_labels; /* may be NULL */
} Metrics;

Metrics metrics_start(HttpResponse *response);

/* Starts a family, whose name is static. `type` is "gauge", "counter", "summary" or "histogram". */
void metrics_family(Metrics *metrics, const char *name, const char *type, const char *help);
/* A sample of the latest family, then its labels' names and values in turn. Values may be anything, or NULL.
 *     metrics_sample(&metrics, 1, "check", check->name); */
#define metrics_sample(metrics, value, ...) metrics_sample_of(metrics, "", value, ##__VA_ARGS__)
/* The same with a suffix on the name: "_sum", "_count" or "_bucket". */
#define metrics_sample_of(metrics, suffix, value, ...) \
    metrics_write(metrics, suffix, (double)(value), (const char *const[]){"", ##__VA_ARGS__, NULL} + 1)
/* Labels that the following samples all start with. They are formatted once, into `storage`. */
#define metrics_set_first_labels(metrics, storage, ...) \
    metrics_format_first_labels(metrics, storage, (const char *const[]){__VA_ARGS__, NULL})

void metrics_write(Metrics *metrics, const char *suffix, double value, const char *const *labels);
void metrics_format_first_labels(Metrics *metrics, Buffer *storage, const char *const *labels);

/* A sample for each verb and class of status that the client, which may be NULL, has seen. */
void metrics_sample_requests(Metrics *metrics, const KubeClient *client);
