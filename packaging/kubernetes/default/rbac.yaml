apiVersion: v1
kind: ServiceAccount
metadata:
  name: ferrule-controller
  namespace: ferrule-system
---
# The controller holds every right that it grants to a host, and so needs neither `escalate` nor `bind`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ferrule-controller
rules:
  # Hosts, and what is kept for each.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferrulehosts]
    verbs: [get, list, watch, patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferrulehosts/status]
    verbs: [patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferrulereports]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferrulereports/status]
    verbs: [get, patch, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, patch, update, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # Enrollment. The controller can approve requests for client certificates, and cannot file any.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferrulehosts]
    verbs: [create, delete] # a pending host that has enrolled elsewhere
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, list, watch]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests]
    verbs: [list, watch]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests/approval]
    verbs: [patch]
  - apiGroups: [certificates.k8s.io]
    resources: [signers]
    resourceNames: [kubernetes.io/kube-apiserver-client]
    verbs: [approve]
  # The link of a free host to a Node of this cluster.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch, patch]
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  # Workload clusters' kubeconfigs, each watched by name; `get` is also what a host is granted on its bootstrap data.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
  # A failed bootstrap's log is kept in a Secret for each host, on which that host is granted `patch`.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, patch, delete]
  # Operations. A free host's Node is in this cluster, and is drained here.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferruleoperations]
    verbs: [get, list, watch, patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferruleoperations/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  # Profiles; `get` is what a host is granted on those that select it.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferrulehostprofiles]
    verbs: [get, list, watch]
  # Remediation orders reboots, and has a Machine replaced by a condition on it.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferruleremediations]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferrulehostprofiles/status, ferruleremediations/status]
    verbs: [patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferruleoperations]
    verbs: [create]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines/status]
    verbs: [patch]
  # To check an assignment against its machine, and to notice when Cluster API is installed.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferrulemachines]
    verbs: [list, watch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  # The Cluster API provider.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferrulemachines]
    verbs: [get, patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferruleclusters, ferrulemachinetemplates]
    verbs: [list, watch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [ferrulemachines/status, ferruleclusters/status, ferrulemachinetemplates/status]
    verbs: [patch]
  # `patch` keeps the Machine of a host in maintenance from being remediated.
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [get, patch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters]
    verbs: [get, list, watch]
  # A host stays reserved while its MachineDeployment lacks replicas.
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments]
    verbs: [list, watch]
  # A machine that goes with its namespace, or with a CRD, releases no host.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ferrule-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ferrule-controller
subjects:
  - kind: ServiceAccount
    name: ferrule-controller
    namespace: ferrule-system
