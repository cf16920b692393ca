/* Requests to one API server, on the event loop. Each has a deadline, and a 429 is sent again after Retry-After. One
 * that fails takes no other with it. Only a probe that gets no answer drops every connection, which is the one way to
 * keep libcurl off a dead one. */
#pragma once

#include "lib/base/loop.h"
#include "lib/kube/client_types.h"
#include "lib/kube/config.h"
#include "lib/kube/request.h"

/* Copies the configuration. Nothing is sent, and nothing can fail, before the first request. */
KubeClient *kube_client_new(sd_event *loop, const KubeConfig *config, const KubeClientOptions *options);
/* For a renewed credential. What is under way fails, and watches carry on over a new connection. */
void kube_client_reconfigure(KubeClient *client, const KubeConfig *config);
/* Free its caches and watches first. Calls that remain are cancelled. It may be called from a callback. */
void kube_client_free(KubeClient *client);
DEFINE_AUTO(KubeClient *, kube_client_free)

/* `*handle` is set while the call is under way, and is NULL again when `done` runs, which is never from within this
 * function. A call that `*handle` held before is cancelled. `handle` and `done` may be NULL. */
void kube_send(KubeClient *client, const KubeRequest *request, KubeCall **handle, KubeDone done, void *userdata);
void kube_cancel(KubeCall **handle);

const KubeClientStats *kube_client_stats(const KubeClient *client);
const KubeConfig *kube_client_config(const KubeClient *client);
sd_event *kube_client_loop(const KubeClient *client);
const KubeClientOptions *kube_client_options(const KubeClient *client); /* with the defaults filled in */

/* Starts no request for a random time below the options' `spread`, so that clients that have lost a server together
 * do not come back together. The client does this by itself when it cannot reach the server. */
void kube_client_hold_back(KubeClient *client);

void kube_stream(KubeClient *client, const KubeRequest *request, const KubeStream *stream, KubeCall **handle);
