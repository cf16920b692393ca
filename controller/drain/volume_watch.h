/* Watches the volumes of one workload cluster, once for all of its Nodes that are being emptied. */
#pragma once

#include "controller/runtime/workloads.h"

typedef struct VolumeWatch {
    KubeCache *attachments;
    KubeCache *volumes;
    LIST_OF(struct VolumeUser) users;
    Map *all;
    char *key;
} VolumeWatch;

typedef struct VolumeUser {
    const char *node_name; /* borrowed */
    TimerCallback changed;
    void *userdata;
} VolumeUser;

/* `all` starts empty, and holds the watches that have users. */
VolumeWatch *volume_watch_join(Map *all, const Workload *workload, const VolumeUser *user);
/* `watch` may be NULL. */
void volume_watch_leave(VolumeWatch *watch, const void *userdata);

const KubeObjects *volume_watch_attachments(VolumeWatch *watch, const char *node_name);
/* By its own name, as a VolumeAttachment knows it, or by its driver's, as a Node's status does. May be NULL. */
const void *volume_watch_find(VolumeWatch *watch, const char *name);
