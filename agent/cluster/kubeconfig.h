/* Where the agent finds its cluster. `flag` is the value of --kubeconfig, or NULL. */
#pragma once

#include "agent/enrollment/identity.h"

/* The first that exists of: what a redirect has given, unless it is overruled; the flag's file, or without a flag the
 * usual one and then systemd's credential; and the cluster that the host enrolled in. With none, `ret` has no server,
 * which is an error only beside a flag. */
MUST_USE int kubeconfig_load(const char *flag, const Identity *identity, KubeConfig *ret, Error *error);

/* Of that file's contents; NULL if there is no file. */
MUST_USE int kubeconfig_digest(const char *flag, char **ret, Error *error);
/* Whether the file has been given other contents since the redirect. To remove it is not to choose a cluster. */
bool kubeconfig_overrules(const char *flag, const Redirection *redirection);

/* The file to watch, as an absolute path; allocated. */
char *kubeconfig_path(const char *flag);
