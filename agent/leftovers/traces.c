#include "agent/leftovers/traces.h"

#include <glob.h>
#include <net/if.h>

#include "agent/host/distributions.h"
#include "agent/leftovers/processes.h"
#include "lib/base/file.h"

/* A kubelet that has no configuration exits at once, and systemd starts it again and again. */
#define KUBELET_SETTLES_SECONDS 10

static const char *const cni_credentials[] = {
    CNI_CONFIGURATION_FOLDER "/*kubeconfig*",
    CNI_CONFIGURATION_FOLDER "/*/*kubeconfig*",
};

static const char *const other_networks[] = {
    CNI_CONFIGURATION_FOLDER "/*podman*.conflist",
    CNI_CONFIGURATION_FOLDER "/*nerdctl*.conflist",
};

static const char *const cni_interfaces[] = {
    "cni0", "flannel.1", "vxlan.calico", "cilium_host", "weave", "antrea-gw0", "kube-bridge", "kube-ipvs0", "ovn0",
};

static const char *const data_folders[] = {
    "/var/lib/rook", "/var/lib/longhorn", "/var/openebs", "/var/local/openebs", "/opt/local-path-provisioner",
};

/* clang-format off */
DEFINE_SCHEMA(traces_schema, Traces,
    FIELD(Traces, blocking, "blocking"),
    FIELD(Traces, network, "network"),
    FIELD(Traces, other_networks, "otherNetworks"),
    FIELD(Traces, pod_logs, "podLogs"),
    FIELD(Traces, data, "data"));
/* clang-format on */

static bool holds_anything(const char *folder) {
    AUTO(string_list_clear) StringList names = {0};
    return file_list_folder(folder, &names, NULL) >= 0 && names.count > 0;
}

static void add_matches(StringList *paths, const char *pattern) {
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            string_list_add(paths, found.gl_pathv[i]);
    globfree(&found);
}

Traces traces_find(void) {
    Traces traces = {.pod_logs = holds_anything(POD_LOG_FOLDER)};
    AUTO(string_list_clear) StringList membership = DISTRIBUTIONS_LIST(membership);
    FOR_EACH(path, &membership)
        if (access(*path, F_OK) == 0)
            string_list_add(&traces.blocking, *path);
    processes_find(&(ProcessSearch){.min_kubelet_age_seconds = KUBELET_SETTLES_SECONDS}, &traces.blocking);

    FOR_EACH_IN_ARRAY(name, cni_interfaces)
        if (if_nametoindex(*name) > 0)
            string_list_take(&traces.network, xasprintf("the interface %s", *name));
    FOR_EACH_IN_ARRAY(pattern, cni_credentials)
        add_matches(&traces.network, *pattern);
    FOR_EACH_IN_ARRAY(pattern, other_networks)
        add_matches(&traces.other_networks, *pattern);
    FOR_EACH_IN_ARRAY(folder, data_folders)
        if (holds_anything(*folder))
            string_list_add(&traces.data, *folder);
    FOR_EACH(distribution, &distributions)
        if (distribution->volumes && holds_anything(distribution->volumes))
            string_list_add(&traces.data, distribution->volumes);
    return traces;
}
