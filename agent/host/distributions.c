#include "agent/host/distributions.h"

#include "lib/base/text.h"

#define ETC "/etc/kubernetes/"
#define KUBELET "/var/lib/kubelet/"
#define K3S "/var/lib/rancher/k3s/"
#define RKE2 "/var/lib/rancher/rke2/"
#define K0S "/var/lib/k0s/"

/* clang-format off */
static const Distribution rows[] = {
    {.program = "kubelet", /* kubeadm's */
     .processes = "kubelet",
     .certificate = KUBELET "pki/kubelet-client-current.pem",
     .kubeconfig = ETC "kubelet.conf",
     .flag_files = KUBELET "kubeadm-flags.env /etc/default/kubelet /etc/sysconfig/kubelet",
     .made_by_joining = KUBELET "pki",
     .membership = ETC "kubelet.conf " ETC "bootstrap-kubelet.conf " ETC "admin.conf " ETC "super-admin.conf "
                   ETC "pki/ca.crt " ETC "manifests/etcd.yaml " ETC "manifests/kube-apiserver.yaml "
                   ETC "manifests/kube-controller-manager.yaml " ETC "manifests/kube-scheduler.yaml "
                   KUBELET "pki/kubelet-client-current.pem /var/lib/etcd/member",
     .own_files = KUBELET "pki/* " KUBELET "pods/* " KUBELET "*_state " KUBELET "config.yaml "
                  KUBELET "instance-config.yaml " KUBELET "kubeadm-flags.env"},
    {.program = "k3s",
     .has_own_runtime = true,
     .processes = "k3s k3s-server k3s-agent",
     .certificate = K3S "agent/client-kubelet.crt",
     .made_by_joining = "/etc/rancher/node",
     .membership = K3S "server/db " K3S "agent/kubelet.kubeconfig",
     .volumes = K3S "storage"},
    {.program = "rke2",
     .has_own_runtime = true,
     .processes = "rke2",
     .certificate = RKE2 "agent/client-kubelet.crt",
     .made_by_joining = "/etc/rancher/node",
     .membership = RKE2 "server/db " RKE2 "agent/kubelet.kubeconfig"},
    {.program = "k0s",
     .version_argument = "version",
     .has_own_runtime = true,
     .processes = "k0s",
     .certificate = K0S "kubelet/pki/kubelet-client-current.pem",
     .made_by_joining = K0S "kubelet",
     .membership = K0S "kubelet.conf " K0S "pki"},
    {.processes = "kubelite", .membership = "/var/snap/microk8s/current/credentials"}, /* MicroK8s */
    {.membership = "/var/snap/k8s/common/var/lib/k8sd"},                               /* Canonical Kubernetes */
};
/* clang-format on */

const DistributionList distributions = {rows, ARRAY_SIZE(rows)};

const Distribution *distribution_find(const char *program) {
    FOR_EACH_IN_ARRAY(row, rows)
        if (program && streq(row->program, program))
            return row;
    return NULL;
}

StringList distributions_list(size_t member) {
    StringList all = {0};
    FOR_EACH_IN_ARRAY(row, rows) {
        const char *const *text = (const void *)((const char *)row + member);
        AUTO(string_list_clear) StringList words = string_list_split(*text ?: "", " ");
        FOR_EACH(word, &words)
            string_list_add(&all, *word);
    }
    return all;
}
