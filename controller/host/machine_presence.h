/* Checks a host's assignment against the FerruleMachine and the Machine behind it. Whoever may edit a host can write
 * an assignment; that alone must not open a Secret. */
#pragma once

#include "controller/host/view.h"

typedef struct MachineCaches {
    Reconciler *reconciler;
    KubeCache *hosts;
    KubeCache *ferrule_machines;
    KubeCache *machines;
} MachineCaches;

/* From then on, a host is queued there whenever its MachinePresence may have changed. */
void machine_caches_init(MachineCaches *caches, Manager *manager, Reconciler *reconciler);
/* True until the first attempt to list each kind has ended, either way. */
bool machine_caches_are_loading(const MachineCaches *caches);
/* Fills in what the view has of its host's machine. The view must have its report. */
void machine_presence_look(const MachineCaches *caches, HostView *view);
