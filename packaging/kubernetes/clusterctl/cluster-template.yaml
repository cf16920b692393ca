# A kubeadm cluster whose endpoint is an IPv4 address that kube-vip keeps on one of the control plane's hosts.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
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
                image: "${KUBE_VIP_IMAGE}"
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
