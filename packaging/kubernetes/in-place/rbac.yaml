# An upgrade needs the patches that kubeadm joined with, and makes the recorded end of the certificates stale.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ferrule-in-place
rules:
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [kubeadmconfigs]
    verbs: [list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ferrule-in-place
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ferrule-in-place
subjects:
  - kind: ServiceAccount
    name: ferrule-controller
    namespace: ferrule-system
