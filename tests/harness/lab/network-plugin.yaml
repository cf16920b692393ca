# A small network plugin that leaves on a Node what real ones do: the CNI bridge cni0 with the Node's Pod range, routes
# to the other Nodes, packet filter rules, a configuration, and a kubeconfig with its token.
apiVersion: v1
kind: ServiceAccount
metadata: {name: network-plugin, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: network-plugin}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: network-plugin}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: network-plugin}
subjects:
  - {kind: ServiceAccount, name: network-plugin, namespace: kube-system}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: network-plugin, namespace: kube-system}
data:
  run: |
    account=/var/run/secrets/kubernetes.io/serviceaccount

    watch_nodes() {
        curl --silent --no-buffer --connect-timeout 1 --max-time 30 --cacert $account/ca.crt \
            --oauth2-bearer "$(cat $account/token)" "https://$KUBERNETES_SERVICE_HOST/api/v1/nodes?watch=true" |
            jq --raw-output --unbuffered 'select(.type != "DELETED").object | select(.spec.podCIDR)
                | "\(.metadata.name) \(.spec.podCIDR) \(.status.addresses[0].address)"'
    }

    configure() {
        [ ! -e /run/configured ] || return 0
        iptables --table nat --append POSTROUTING --source "$1" ! --destination 10.0.0.0/8 --jump MASQUERADE
        jq --null-input --rawfile token $account/token '{kind: "Config", users: [{user: {$token}}]}' \
            >/host/lab-kubeconfig
        jq --null-input --arg subnet "$1" '{cniVersion: "1.0.0", name: "pods", plugins: [
            {type: "bridge", isDefaultGateway: true, ipam: {type: "host-local", $subnet}}]}' >/host/new
        mv /host/new /host/10-lab.conflist
        touch /run/configured
    }

    while sleep 1; do
        watch_nodes | while read -r node pods address; do
            if [ "$node" = "$NODE" ]; then configure "$pods"; else ip route replace "$pods" via "$address"; fi
        done
    done
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: network-plugin, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: network-plugin}
  template:
    metadata:
      labels: {app: network-plugin}
    spec:
      hostNetwork: true
      serviceAccountName: network-plugin
      terminationGracePeriodSeconds: 1
      tolerations: [{operator: Exists}]
      containers:
        - name: plugin
          image: registry.lab.test/tools:1
          command: [sh, /script/run]
          env:
            - name: NODE
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          securityContext:
            capabilities: {add: [NET_ADMIN, NET_RAW]}
          volumeMounts:
            - {name: script, mountPath: /script}
            - {name: configuration, mountPath: /host}
      volumes:
        - name: script
          configMap: {name: network-plugin}
        - name: configuration
          hostPath: {path: /etc/cni/net.d, type: DirectoryOrCreate}
