# A kubeadm cluster whose endpoint is an IPv4 address that kube-vip keeps on one of the control plane's hosts.
#
# Optional variables, with their defaults. Labels are written rack=a,role=gpu.
#   ${CONTROL_PLANE_HOST_LABELS:=""} ${WORKER_HOST_LABELS:=""} ${CONTROL_PLANE_POOL:=""} ${WORKER_POOL:=""}
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
  labels:
    cluster.x-k8s.io/cluster-name: ${CLUSTER_NAME} # for a ClusterResourceSet to select
spec:
  clusterNetwork:
    pods:
      cidrBlocks: ["${POD_CIDR:=10.244.0.0/16}"]
    services:
      cidrBlocks: ["${SERVICE_CIDR:=10.96.0.0/12}"]
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: FerruleCluster
    name: ${CLUSTER_NAME}
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: ${CLUSTER_NAME}-control-plane
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: FerruleCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  controlPlaneEndpoint:
    host: ${CONTROL_PLANE_ADDRESS}
    port: 6443
  networks:
    - name: cluster
      cidr: ${HOST_CIDR}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: FerruleMachineTemplate
        name: ${CLUSTER_NAME}-control-plane
  kubeadmConfigSpec:
    initConfiguration:
      localAPIEndpoint:
        advertiseAddress: "{{ ferrule.ports.cluster.address }}"
      nodeRegistration:
        kubeletExtraArgs:
          - {name: node-ip, value: "{{ ferrule.ports.cluster.address }}"}
    joinConfiguration:
      controlPlane:
        localAPIEndpoint:
          advertiseAddress: "{{ ferrule.ports.cluster.address }}"
      nodeRegistration:
        kubeletExtraArgs:
          - {name: node-ip, value: "{{ ferrule.ports.cluster.address }}"}
    # During `kubeadm init`, admin.conf has no rights until the endpoint is up, and kube-vip is what brings it up. So it
    # gets its kubeconfig through a link, and is restarted once that leads to admin.conf. The manifest never changes,
    # because the kubelet can miss an edit while kubeadm restarts it.
    preKubeadmCommands:
      - >-
        if [ -f /run/kubeadm/kubeadm.yaml ]; then user=super-admin; else user=admin; fi;
        ln -sf "/etc/kubernetes/$user.conf" /etc/kubernetes/pki/kube-vip.conf
    postKubeadmCommands:
      - >-
        [ ! -f /run/kubeadm/kubeadm.yaml ] ||
        { ln -sf /etc/kubernetes/admin.conf /etc/kubernetes/pki/kube-vip.conf && pkill -x kube-vip; }
    files:
      - path: /etc/kubernetes/manifests/kube-vip.yaml
        permissions: "0600"
        content: |
          apiVersion: v1
          kind: Pod
          metadata: {name: kube-vip, namespace: kube-system}
          spec:
            hostNetwork: true
            hostAliases:
              - {ip: 127.0.0.1, hostnames: [kubernetes]}
            containers:
              - name: kube-vip
                image: "${KUBE_VIP_IMAGE:=ghcr.io/kube-vip/kube-vip:v1.0.0}"
                args: [manager]
                env:
                  - {name: address, value: "${CONTROL_PLANE_ADDRESS}"}
                  - {name: port, value: "6443"}
                  - {name: vip_interface, value: "{{ ferrule.ports.cluster.interface }}"}
                  - {name: vip_subnet, value: "32"}
                  - {name: vip_arp, value: "true"}
                  - {name: vip_leaderelection, value: "true"}
                  - {name: cp_enable, value: "true"}
                  - {name: cp_namespace, value: kube-system}
                  - name: vip_nodename
                    valueFrom:
                      fieldRef: {fieldPath: spec.nodeName}
                securityContext:
                  capabilities:
                    drop: [ALL]
                    add: [NET_ADMIN, NET_RAW]
                volumeMounts:
                  - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf, readOnly: true}
            volumes:
              - name: kubeconfig
                hostPath: {path: /etc/kubernetes/pki/kube-vip.conf, type: File}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: FerruleMachineTemplate
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  template:
    spec:
      hostSelector:
        matchLabels: {${CONTROL_PLANE_HOST_LABELS//=/: }}
      pool: ${CONTROL_PLANE_POOL:=null}
      ports:
        - network: cluster
      kubernetes:
        url: ${KUBERNETES_MIRROR:=https://dl.k8s.io/release}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: ${WORKER_MACHINE_COUNT}
  # The old Machine goes first, so that no spare host is needed.
  rollout:
    strategy:
      type: RollingUpdate
      rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {}
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      version: ${KUBERNETES_VERSION}
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: ${CLUSTER_NAME}-workers
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: FerruleMachineTemplate
        name: ${CLUSTER_NAME}-workers
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: FerruleMachineTemplate
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  template:
    spec:
      hostSelector:
        matchLabels: {${WORKER_HOST_LABELS//=/: }}
      pool: ${WORKER_POOL:=null}
      ports:
        - network: cluster
      kubernetes:
        url: ${KUBERNETES_MIRROR:=https://dl.k8s.io/release}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            - {name: node-ip, value: "{{ ferrule.ports.cluster.address }}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: FerruleRemediationTemplate
metadata:
  name: ${CLUSTER_NAME}-reboot
spec:
  template:
    spec: {retryLimit: 1, timeoutSeconds: 900}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  clusterName: ${CLUSTER_NAME}
  selector:
    matchLabels:
      cluster.x-k8s.io/deployment-name: ${CLUSTER_NAME}-workers
  checks:
    # 1800 s to install Kubernetes, bootstrapTimeoutSeconds' 1800 s, and 300 s for the Node to register.
    nodeStartupTimeoutSeconds: 3900
    unhealthyNodeConditions:
      - {type: Ready, status: Unknown, timeoutSeconds: 300}
      - {type: Ready, status: "False", timeoutSeconds: 300}
  remediation:
    # When most are unhealthy, the cause is not in the hosts: it may be a missing network plugin.
    triggerIf: {unhealthyLessThanOrEqualTo: 50%}
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: FerruleRemediationTemplate
      name: ${CLUSTER_NAME}-reboot
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  clusterName: ${CLUSTER_NAME}
  selector:
    matchLabels:
      cluster.x-k8s.io/control-plane: ""
  checks:
    nodeStartupTimeoutSeconds: 3900
    unhealthyNodeConditions:
      - {type: Ready, status: Unknown, timeoutSeconds: 300}
      - {type: Ready, status: "False", timeoutSeconds: 300}
  remediation:
    triggerIf: {unhealthyLessThanOrEqualTo: 50%}
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: FerruleRemediationTemplate
      name: ${CLUSTER_NAME}-reboot
