/* Reads a KubeConfig from a kubeconfig, or from a pod's ServiceAccount. */
#pragma once

#include "lib/base/schema.h"
#include "lib/kube/config_types.h"

DECLARE_SCHEMA(kube_config, KubeConfig)

/* Looks where kubectl does: at `path` if given; else at the files in $KUBECONFIG, merged; else at ~/.kube/config; else
 * at the pod's ServiceAccount. A NULL `context` is the current one. Errors read "FILE:LINE: cause". */
MUST_USE int kube_config_load(const char *path, const char *context, KubeConfig *ret, Error *error);

/* Tells two configurations apart without giving either away; allocated. */
char *kube_config_hash(const KubeConfig *config);

/* For text that is yet to be copied to its place, so that a path in it must be absolute. Errors begin with `source`. */
MUST_USE int kube_config_parse(const char *source, const char *text, size_t size, KubeConfig *ret, Error *error);
/* For text that comes from a Secret: it may name no file and no program. */
MUST_USE int kube_config_parse_untrusted(const char *source, const char *text, size_t size, KubeConfig *ret,
                                         Error *error);
