# One document, so that the machine and its template can share a schema.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: ferrulemachinetemplates.infrastructure.cluster.x-k8s.io
      labels:
        cluster.x-k8s.io/v1beta2: v1alpha1
    spec:
      group: infrastructure.cluster.x-k8s.io
      scope: Namespaced
      names:
        kind: FerruleMachineTemplate
        listKind: FerruleMachineTemplateList
        plural: ferrulemachinetemplates
        singular: ferrulemachinetemplate
        shortNames: [fmt]
        categories: [cluster-api, ferrule]
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: CPU, type: string, jsonPath: .status.capacity.cpu}
            - {name: Memory, type: string, jsonPath: .status.capacity.memory}
            - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
          schema:
            openAPIV3Schema:
              description: What Cluster API copies FerruleMachines from. An edit affects only later copies.
              type: object
              required: [spec]
              properties:
                apiVersion: {type: string}
                kind: {type: string}
                metadata: {type: object}
                spec:
                  description: The template.
                  type: object
                  required: [template]
                  properties:
                    template:
                      description: What each FerruleMachine gets.
                      type: object
                      properties:
                        metadata:
                          description: Its labels and annotations.
                          type: object
                          properties:
                            labels: {description: Its labels., type: object, additionalProperties: {type: string}}
                            annotations:
                              description: Its annotations.
                              type: object
                              additionalProperties: {type: string}
                        spec:
                          description: Its requirements for a host. Every field is optional.
                          type: object
                          default: {}
                          x-kubernetes-validations:
                            - &one-way-to-select
                              rule: "!has(self.hostName) || !has(self.hostSelector)"
                              message: give hostName or hostSelector, not both
                            - &adopt-needs-a-name
                              rule: "!has(self.adopt) || !self.adopt || has(self.hostName)"
                              message: adopt needs hostName
                          properties: &intent
                            hostName:
                              description: The one FerruleHost to use, in this namespace.
                              type: string
                              maxLength: 240
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            hostSelector:
                              description: The labels that the host must have.
                              type: object
                              x-kubernetes-map-type: atomic
                              properties:
                                matchLabels:
                                  description: Labels with exactly these values.
                                  type: object
                                  maxProperties: 32
                                  additionalProperties: {type: string, maxLength: 63}
                                matchExpressions:
                                  description: Further tests, all of which must hold.
                                  type: array
                                  maxItems: 32
                                  x-kubernetes-list-type: atomic
                                  items:
                                    type: object
                                    required: [key, operator]
                                    x-kubernetes-validations:
                                      - rule: >-
                                          (self.operator == 'In' || self.operator == 'NotIn') ==
                                          (has(self.values) && size(self.values) > 0)
                                        message: In and NotIn need values; Exists and DoesNotExist take none
                                    properties:
                                      key: {description: The label., type: string, minLength: 1, maxLength: 317}
                                      operator:
                                        description: The test.
                                        type: string
                                        enum: [In, NotIn, Exists, DoesNotExist]
                                      values:
                                        description: For In and NotIn.
                                        type: array
                                        maxItems: 256
                                        x-kubernetes-list-type: atomic
                                        items: {type: string, maxLength: 63}
                            pool:
                              description: The spec.pool that the host must have. Without it, the host must have none.
                              type: string
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            reuseHost:
                              description: >-
                                If true, the release reserves the host for the group's next machine. The default is true
                                for a control plane, and for a MachineDeployment's machine that keeps a disk.
                              type: boolean
                            hardware:
                              description: The minimum that the host must have. The smallest that fits is taken.
                              type: object
                              properties:
                                architecture:
                                  description: As Kubernetes names it.
                                  type: string
                                  enum: [amd64, arm64, arm, ppc64le, s390x, riscv64, loong64]
                                minCores: {description: Physical cores., type: integer, format: int32, minimum: 0}
                                minMemory:
                                  <<: &size
                                    x-kubernetes-int-or-string: true
                                    anyOf: [{type: integer}, {type: string}]
                                    minimum: 0
                                    maxLength: 32
                                    pattern: ^[0-9]+(\.[0-9]+)?([KMGTP]i|[kMGTP]|[eE][0-9]+)?$
                                  description: >-
                                    Such as 256Gi. It is compared with installed memory if the firmware reports that,
                                    else with what the kernel can use.
                                minGPUs: {description: GPUs and accelerators., type: integer, format: int32, minimum: 0}
                            ports:
                              description: >-
                                Network interfaces to choose; they are never configured. Bootstrap data gets them as
                                ferrule.ports.NAME.interface, .mac, .address and .prefix_length.
                              type: array
                              maxItems: 16
                              x-kubernetes-list-type: atomic
                              x-kubernetes-validations:
                                - &names-differ
                                  rule: self.all(a, !has(a.name) || self.exists_one(b, has(b.name) && b.name == a.name))
                                  message: a name is used twice
                              items:
                                type: object
                                properties:
                                  name:
                                    <<: &name
                                      type: string
                                      maxLength: 63
                                      pattern: ^[a-z]([-_a-z0-9]*[a-z0-9])?$
                                    description: By default its network's; without one, port0, port1 and so on by position.
                                  network:
                                    <<: *name
                                    description: One of the FerruleCluster's networks, in which it must have an address.
                                  interface:
                                    description: A shell pattern for the interface's name, such as "ens*".
                                    type: string
                                    minLength: 1
                                    maxLength: 64
                                  minSpeedMbps:
                                    description: The minimum speed of its link.
                                    type: integer
                                    format: int32
                                    minimum: 0
                            disks:
                              description: >-
                                Whole disks to choose, by default of the blank and local ones. Bootstrap data gets
                                them as ferrule.disks.NAME.path and .size_bytes.
                              type: array
                              maxItems: 64
                              x-kubernetes-list-type: atomic
                              x-kubernetes-validations: [*names-differ]
                              items:
                                type: object
                                properties:
                                  name:
                                    <<: *name
                                    description: By default disk0, disk1 and so on.
                                  minSize:
                                    <<: *size
                                    description: Such as 500Gi.
                                  maxSize:
                                    <<: *size
                                    description: Such as 2Ti.
                                  transport:
                                    description: By default any but usb, fc, iscsi and nvme-of.
                                    type: array
                                    minItems: 1
                                    maxItems: 16
                                    x-kubernetes-list-type: set
                                    items:
                                      type: string
                                      enum: [nvme, nvme-of, sata, sas, raid, fc, iscsi, usb, virtio, mmc, scsi]
                                  model:
                                    <<: &pattern
                                      type: string
                                      minLength: 1
                                      maxLength: 128
                                    description: A shell pattern, such as "SAMSUNG*".
                                  serial:
                                    <<: *pattern
                                    description: A shell pattern for its serial number.
                                  wwn:
                                    <<: *pattern
                                    description: A shell pattern for its World Wide Name.
                                  contents:
                                    description: >-
                                      Blank, the default, takes only a disk on which udev finds nothing. Any also takes
                                      one that holds data, but never one that is in use.
                                    type: string
                                    enum: [Blank, Any]
                                  onRelease:
                                    description: >-
                                      Keep, the default, saves the disk for the group's next machine. Wipe removes its
                                      signatures, and Erase every block. An edit after the claim can only spare a disk.
                                    type: string
                                    enum: [Keep, Wipe, Erase]
                                  rotational:
                                    description: true for a spinning disk, false for flash, unset for either.
                                    type: boolean
                            kubernetes:
                              description: Where the host gets the Machine's version, for kubeadm. A FerruleMachine's cannot be changed.
                              type: object
                              properties:
                                install:
                                  description: >-
                                    Auto, the default, takes Packages where a package owns the kubelet, and else Download.
                                    Never leaves it to the image, a hook or the data.
                                  type: string
                                  enum: [Auto, Packages, Download, Never]
                                url:
                                  description: A mirror of https://dl.k8s.io/release or, with Packages, of https://pkgs.k8s.io.
                                  type: string
                                  maxLength: 1024
                                  pattern: ^(https?|file)://[!-~]+$
                            adopt:
                              description: >-
                                If true, take over the Node that runs on hostName, and run no bootstrap. A
                                FerruleMachine's cannot be changed.
                              type: boolean
                            cleanup:
                              description: >-
                                What the host does at release, which is when this is read. Reset undoes the bootstrap,
                                and reboots if nothing less makes the host clean; Reboot always reboots; None leaves
                                host and Node running. The default is None for an adopted Node, Reboot for a control
                                plane, and otherwise Reset.
                              type: string
                              enum: [Reset, Reboot, None]
                            bootstrapTimeoutSeconds:
                              description: How long bootstrap may take. The default is 1800.
                              type: integer
                              format: int32
                              minimum: 1
                            releaseTimeoutSeconds:
                              description: >-
                                How long deletion waits for the host to clean up; the default is 300. After that, or at
                                once if the host is known to be down, the machine goes. The host cannot be claimed until
                                it has cleaned up.
                              type: integer
                              format: int32
                              minimum: 0
                status:
                  description: >-
                    For the cluster autoscaler, about the hosts that match hostName, hostSelector and hardware, free or
                    not.
                  type: object
                  properties:
                    capacity:
                      description: The least cpu (threads), memory, and nvidia.com/gpu or amd.com/gpu that any of them has.
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                        anyOf: [{type: integer}, {type: string}]
                    nodeInfo:
                      description: What those hosts have in common.
                      type: object
                      properties:
                        architecture:
                          description: Unset if they differ.
                          type: string
                          enum: [amd64, arm64, s390x, ppc64le]
                        operatingSystem: {description: Always linux., type: string, maxLength: 64}

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: ferrulemachines.infrastructure.cluster.x-k8s.io
      labels:
        cluster.x-k8s.io/v1beta2: v1alpha1
    spec:
      group: infrastructure.cluster.x-k8s.io
      scope: Namespaced
      names:
        kind: FerruleMachine
        listKind: FerruleMachineList
        plural: ferrulemachines
        singular: ferrulemachine
        shortNames: [fm]
        categories: [cluster-api, ferrule]
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: Cluster, type: string, jsonPath: '.metadata.labels.cluster\.x-k8s\.io/cluster-name'}
            - {name: Host, type: string, jsonPath: .status.hostRef.name}
            - {name: Node, type: string, jsonPath: .status.nodeRef.name}
            - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
            - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
            - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
            - {name: ProviderID, type: string, priority: 1, jsonPath: .spec.providerID}
            - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
          schema:
            openAPIV3Schema:
              description: The infrastructure of one Machine. It claims a FerruleHost, and releases it when deleted.
              type: object
              properties:
                apiVersion: {type: string}
                kind: {type: string}
                metadata: {type: object}
                spec:
                  description: >-
                    The machine's requirements for a host. Every field is optional. Once it holds one, only cleanup,
                    reuseHost and releaseTimeoutSeconds still have an effect.
                  type: object
                  # Without the default, removing the whole spec would get past the rules.
                  default: {}
                  x-kubernetes-validations:
                    - *one-way-to-select
                    - *adopt-needs-a-name
                    - rule: "!has(oldSelf.providerID) || (has(self.providerID) && self.providerID == oldSelf.providerID)"
                      message: providerID cannot be changed or removed
                    - rule: (has(self.adopt) && self.adopt) == (has(oldSelf.adopt) && oldSelf.adopt)
                      message: adopt cannot be changed
                    - rule: "has(self.kubernetes) ? has(oldSelf.kubernetes) && self.kubernetes == oldSelf.kubernetes : !has(oldSelf.kubernetes)"
                      message: kubernetes cannot be changed
                  properties:
                    <<: *intent
                    providerID:
                      description: The Node's. The controller writes it, once the Node is verified to run on the host.
                      type: string
                      minLength: 1
                      maxLength: 512
                status:
                  description: The observed state. All of it can be lost and rebuilt.
                  type: object
                  properties:
                    initialization:
                      description: The machine's initialization.
                      type: object
                      properties:
                        provisioned:
                          description: It has a providerID, and its host holds its assignment.
                          type: boolean
                    hostRef:
                      description: The FerruleHost that it has claimed.
                      type: object
                      properties:
                        name: {description: The host's name., type: string}
                    resolved:
                      description: A copy of that host's spec.assignment; see `kubectl explain fh.spec.assignment`.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    nodeRef:
                      description: The Node that is verified to run on the host.
                      type: object
                      properties:
                        name: {description: The Node's name., type: string}
                    addresses:
                      description: The host's name and addresses, without the control plane's floating one.
                      type: array
                      maxItems: 256
                      x-kubernetes-list-type: atomic
                      items:
                        type: object
                        required: [type, address]
                        properties:
                          type:
                            description: The kind of address.
                            type: string
                            enum: [Hostname, InternalIP, ExternalIP, InternalDNS, ExternalDNS]
                          address: {description: The address., type: string, minLength: 1, maxLength: 256}
                    failureDomain:
                      description: The host's value of the FerruleCluster's failureDomainLabel.
                      type: string
                      minLength: 1
                      maxLength: 256
                    lastUpdated:
                      description: When the reason of Ready last changed.
                      type: string
                      format: date-time
                    observedGeneration:
                      description: The metadata.generation that this status was made from.
                      type: integer
                      format: int64
                    conditions:
                      description: >-
                        Ready, Paused and HostAssigned; and from its host Bootstrapped, NodeLinked,
                        KubeletVersionMatches, HardwareHealthy and Released.
                      type: array
                      maxItems: 32
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [type]
                      items:
                        type: object
                        required: [type, status, reason, message, lastTransitionTime]
                        properties:
                          type: {description: What the condition is about., type: string, maxLength: 316}
                          status: {description: Whether it holds., type: string, enum: ["True", "False", "Unknown"]}
                          reason: {description: "Why, in CamelCase.", type: string, minLength: 1, maxLength: 1024}
                          message: {description: "Why, and what to do about it.", type: string, maxLength: 32768}
                          lastTransitionTime: {description: When status last changed., type: string, format: date-time}
                          observedGeneration: {description: The generation seen., type: integer, format: int64}
