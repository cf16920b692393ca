/* What is in force on a host: the defaults, then each stored profile, then the host's own files. */
#pragma once

#include "agent/config/config.h"
#include "agent/profiles/store.h"

typedef struct Layers {
    AgentConfig config;
    StringMap hooks;    /* the profiles' hooks: by hook_key(), their paths */
    StringMap left_out; /* by a profile's name, why; it was stored under other settings, or by another agent */
} Layers;

/* `state_dir` must be absolute. */
Layers layers_merge(const char *state_dir, const ProfileStore *store, const ConfigFiles *files);
void layers_clear(Layers *layers);
DEFINE_AUTO_CLEAR(Layers, layers_clear)
