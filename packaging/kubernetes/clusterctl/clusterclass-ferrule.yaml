apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: ferrule
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: FerruleClusterTemplate
      name: ferrule
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: ferrule
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: FerruleMachineTemplate
        name: ferrule
    healthCheck: &health-check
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
          name: ferrule
  workers:
    machineDeployments:
      - class: worker
        bootstrap:
          templateRef:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: KubeadmConfigTemplate
            name: ferrule
        infrastructure:
          templateRef:
            apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
            kind: FerruleMachineTemplate
            name: ferrule
        healthCheck: *health-check
        # The old Machine goes first, so that no spare host is needed.
        rollout:
          strategy:
            type: RollingUpdate
            rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  variables:
    - name: controlPlaneAddress
      required: true
      schema:
        openAPIV3Schema:
          description: An unused address in hostCIDR, which kube-vip will hold.
          type: string
          format: ipv4
    - name: hostCIDR
      required: true
      schema:
        openAPIV3Schema:
          description: The network in which every host has an address.
          type: string
          format: cidr
    - name: kubeVIPImage
      required: false
      schema:
        openAPIV3Schema:
          description: The image of kube-vip, 0.9 or later.
          type: string
          minLength: 1
          default: ghcr.io/kube-vip/kube-vip:v1.0.0
    - name: kubernetesMirror
      required: false
      schema:
        openAPIV3Schema:
          description: Where hosts download Kubernetes, in place of https://dl.k8s.io/release.
          type: string
    - name: controlPlaneHostLabels
      required: false
      schema:
        openAPIV3Schema:
          description: The labels that the control plane's hosts must have.
          type: object
          additionalProperties: {type: string}
    - name: workerHostLabels
      required: false
      schema:
        openAPIV3Schema:
          description: The labels that the workers' hosts must have.
          type: object
          additionalProperties: {type: string}
    - name: controlPlanePool
      required: false
      schema:
        openAPIV3Schema:
          description: The spec.pool of the control plane's hosts.
          type: string
    - name: workerPool
      required: false
      schema:
        openAPIV3Schema:
          description: The spec.pool of the workers' hosts.
          type: string
  patches:
    - name: network
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
            kind: FerruleClusterTemplate
            matchResources:
              infrastructureCluster: true
          jsonPatches:
            - op: add
              path: /spec/template/spec/controlPlaneEndpoint
              valueFrom:
                template: '{host: "{{ .controlPlaneAddress }}", port: 6443}'
            - op: add
              path: /spec/template/spec/networks
              valueFrom:
                template: '[{name: cluster, cidr: "{{ .hostCIDR }}"}]'
    - name: control-plane-hosts
      enabledIf: "{{ if .controlPlaneHostLabels }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
            kind: FerruleMachineTemplate
            matchResources:
              controlPlane: true
          jsonPatches:
            - op: add
              path: /spec/template/spec/hostSelector
              valueFrom:
                template: "matchLabels: {{ toJson .controlPlaneHostLabels }}"
    - name: worker-hosts
      enabledIf: "{{ if .workerHostLabels }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
            kind: FerruleMachineTemplate
            matchResources:
              machineDeploymentClass: {names: [worker]}
          jsonPatches:
            - op: add
              path: /spec/template/spec/hostSelector
              valueFrom:
                template: "matchLabels: {{ toJson .workerHostLabels }}"
    - name: control-plane-pool
      enabledIf: "{{ if .controlPlanePool }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
            kind: FerruleMachineTemplate
            matchResources:
              controlPlane: true
          jsonPatches:
            - op: add
              path: /spec/template/spec/pool
              valueFrom:
                variable: controlPlanePool
    - name: worker-pool
      enabledIf: "{{ if .workerPool }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
            kind: FerruleMachineTemplate
            matchResources:
              machineDeploymentClass: {names: [worker]}
          jsonPatches:
            - op: add
              path: /spec/template/spec/pool
              valueFrom:
                variable: workerPool
    - name: mirror
      enabledIf: "{{ if .kubernetesMirror }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
            kind: FerruleMachineTemplate
            matchResources:
              controlPlane: true
              machineDeploymentClass: {names: [worker]}
          jsonPatches:
            - op: add
              path: /spec/template/spec/kubernetes
              valueFrom:
                template: "url: {{ toJson .kubernetesMirror }}"
    - name: kube-vip
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: KubeadmControlPlaneTemplate
            matchResources:
              controlPlane: true
          jsonPatches:
            - op: add
              path: /spec/template/spec/kubeadmConfigSpec/files
              valueFrom:
                # The back quotes pass the port's variable on to the host, which fills it in.
                template: |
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
                            image: "{{ .kubeVIPImage }}"
                            args: [manager]
                            env:
                              - {name: address, value: "{{ .controlPlaneAddress }}"}
                              - {name: port, value: "6443"}
                              - {name: vip_interface, value: "{{ `{{ ferrule.ports.cluster.interface }}` }}"}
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
kind: FerruleClusterTemplate
metadata:
  name: ferrule
spec:
  template:
    spec: {}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: ferrule
spec:
  template:
    spec:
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
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: FerruleMachineTemplate
metadata:
  name: ferrule
spec:
  template:
    spec:
      ports:
        - network: cluster
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: ferrule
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
  name: ferrule
spec:
  template:
    spec: {retryLimit: 1, timeoutSeconds: 900}
