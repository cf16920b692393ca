/* A pending redirect. The next kubeconfig is tried beside the present connection, with a copy of the host's identity
 * that gets a certificate of its own. The switch is one durable write, of that copy over the original.
 * docs/move.md describes the whole. */
#pragma once

#include "agent/cluster/uplink.h"

typedef struct Redirect Redirect;

/* `options` are those of the `present` uplink, which is borrowed. Takes up what an earlier agent has left pending. */
Redirect *redirect_new(sd_event *loop, const UplinkOptions *options, Uplink *present);
void redirect_free(Redirect *redirect);

/* Durably replaces what is pending. The present kubeconfig only cancels it. */
MUST_USE int redirect_set(Redirect *redirect, const KubeConfig *next, Error *error);
/* The present connection, or the assignment that the host holds, may have changed. That may be NULL, and is copied. */
void redirect_refresh(Redirect *redirect, const char *held_assignment);
/* After the host's own kubeconfig has been read. If that has changed, any redirect ends, pending or complete. */
void redirect_note_file(Redirect *redirect);

void redirect_describe(const Redirect *redirect, ReportStatus *report);
