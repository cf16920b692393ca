# Made by ./dev generate. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
    pod-security.kubernetes.io/enforce: restricted
  name: ferrule-system
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
    cluster.x-k8s.io/v1beta2: v1alpha1
  name: ferruleclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ferrule
    kind: FerruleCluster
    listKind: FerruleClusterList
    plural: ferruleclusters
    shortNames:
    - fc
    singular: ferrulecluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The infrastructure of one Cluster. Ferrule builds nothing for
          it.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: What the Cluster's machines share. Every field is optional.
            properties:
              controlPlaneEndpoint:
                description: Where the cluster's API server will be. It is never probed.
                  Leave it out if the Cluster or its control plane provider gives
                  one.
                properties:
                  host:
                    description: A name or an address.
                    maxLength: 512
                    minLength: 1
                    type: string
                  port:
                    default: 6443
                    description: The default is 6443.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                required:
                - host
                type: object
              controlPlaneFailureDomains:
                description: The failure domains that may hold a control plane. By
                  default all may.
                items:
                  maxLength: 63
                  minLength: 1
                  type: string
                maxItems: 100
                type: array
                x-kubernetes-list-type: set
              failureDomainLabel:
                description: The label of FerruleHosts whose values are the failure
                  domains.
                maxLength: 317
                pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?$
                type: string
              networks:
                description: Networks that machines' ports can name. An edit moves
                  no running machine.
                items:
                  properties:
                    cidr:
                      description: Its IPv4 or IPv6 addresses, such as 198.51.100.0/24.
                      format: cidr
                      maxLength: 49
                      type: string
                    name:
                      description: What ports call it.
                      maxLength: 63
                      pattern: ^[a-z]([-_a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  - cidr
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              nodeLabels:
                description: The keys of FerruleHosts' labels to keep on their Nodes.
                items:
                  maxLength: 317
                  pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?$
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
            type: object
            x-kubernetes-validations:
            - message: controlPlaneFailureDomains needs failureDomainLabel
              rule: '!has(self.controlPlaneFailureDomains) || has(self.failureDomainLabel)'
          status:
            description: What the controller has worked out. All of it can be lost
              and rebuilt.
            properties:
              conditions:
                description: Ready and Paused.
                items:
                  properties:
                    lastTransitionTime:
                      description: When status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, and what to do about it.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation seen.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in CamelCase.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about.
                      maxLength: 316
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failureDomains:
                description: The values of failureDomainLabel among the namespace's
                  hosts; the first 100 by name.
                items:
                  properties:
                    controlPlane:
                      description: Whether it may hold a control plane.
                      type: boolean
                    name:
                      description: The label's value.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              initialization:
                description: How far the cluster has come.
                properties:
                  provisioned:
                    description: A Cluster owns it, and the endpoint is known. It
                      then stays true.
                    type: boolean
                type: object
              observedGeneration:
                description: The metadata.generation that this status was made from.
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
    cluster.x-k8s.io/v1beta2: v1alpha1
  name: ferruleclustertemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ferrule
    kind: FerruleClusterTemplate
    listKind: FerruleClusterTemplateList
    plural: ferruleclustertemplates
    shortNames:
    - fct
    singular: ferruleclustertemplate
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: What a ClusterClass copies FerruleClusters from.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The template.
            properties:
              template:
                description: What each FerruleCluster gets.
                properties:
                  metadata:
                    description: Its labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Its annotations.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Its labels.
                        type: object
                    type: object
                  spec:
                    default: {}
                    description: What the Cluster's machines share. Every field is
                      optional.
                    properties:
                      controlPlaneEndpoint:
                        description: Where the cluster's API server will be. It is
                          never probed. Leave it out if the Cluster or its control
                          plane provider gives one.
                        properties:
                          host:
                            description: A name or an address.
                            maxLength: 512
                            minLength: 1
                            type: string
                          port:
                            default: 6443
                            description: The default is 6443.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                        required:
                        - host
                        type: object
                      controlPlaneFailureDomains:
                        description: The failure domains that may hold a control plane.
                          By default all may.
                        items:
                          maxLength: 63
                          minLength: 1
                          type: string
                        maxItems: 100
                        type: array
                        x-kubernetes-list-type: set
                      failureDomainLabel:
                        description: The label of FerruleHosts whose values are the
                          failure domains.
                        maxLength: 317
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?$
                        type: string
                      networks:
                        description: Networks that machines' ports can name. An edit
                          moves no running machine.
                        items:
                          properties:
                            cidr:
                              description: Its IPv4 or IPv6 addresses, such as 198.51.100.0/24.
                              format: cidr
                              maxLength: 49
                              type: string
                            name:
                              description: What ports call it.
                              maxLength: 63
                              pattern: ^[a-z]([-_a-z0-9]*[a-z0-9])?$
                              type: string
                          required:
                          - name
                          - cidr
                          type: object
                        maxItems: 32
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      nodeLabels:
                        description: The keys of FerruleHosts' labels to keep on their
                          Nodes.
                        items:
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?$
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                    type: object
                    x-kubernetes-validations:
                    - message: controlPlaneFailureDomains needs failureDomainLabel
                      rule: '!has(self.controlPlaneFailureDomains) || has(self.failureDomainLabel)'
                type: object
            required:
            - template
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
    clusterctl.cluster.x-k8s.io/move: ""
  name: ferrulehostprofiles.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ferrule
    kind: FerruleHostProfile
    listKind: FerruleHostProfileList
    plural: ferrulehostprofiles
    shortNames:
    - fhp
    singular: ferrulehostprofile
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.selected
      name: Selected
      type: integer
    - jsonPath: .status.applied
      name: Applied
      type: integer
    - jsonPath: .status.refused
      name: Refused
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Applied")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.version
      name: Version
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Applied")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Settings and hooks for some hosts of this namespace. It is no
          place for secrets.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What the hosts get, and which hosts.
            properties:
              hooks:
                description: Hooks, as if they were files. They run as root.
                items:
                  properties:
                    name:
                      description: Its file name, which gives its place among the
                        stage's hooks.
                      maxLength: 63
                      pattern: ^[0-9A-Za-z][-_.0-9A-Za-z]*$
                      type: string
                    script:
                      description: At most 64 KiB that start with `#!`. An empty one
                        masks the shipped hook of that name.
                      maxLength: 65536
                      pattern: ^[^\x00]*$
                      type: string
                    stage:
                      description: When it runs.
                      enum:
                      - inspect
                      - prepare
                      - release
                      - operation
                      - kubernetes
                      type: string
                  required:
                  - stage
                  - name
                  - script
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - stage
                - name
                x-kubernetes-list-type: map
              hostSelector:
                description: The approved hosts that have these labels, for as long
                  as they do. `{}` is all.
                properties:
                  matchExpressions:
                    description: Further tests, all of which must hold.
                    items:
                      properties:
                        key:
                          description: The label.
                          maxLength: 317
                          minLength: 1
                          type: string
                        operator:
                          description: The test.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: For In and NotIn.
                          items:
                            maxLength: 63
                            type: string
                          maxItems: 256
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (self.operator == 'In' || self.operator == 'NotIn')
                          == (has(self.values) && size(self.values) > 0)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: Labels with exactly these values.
                    maxProperties: 32
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              settings:
                description: As in agent.yaml, without `name`, `nodeName` and `provisioning`.
                  At most 64 KiB as JSON.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - hostSelector
            type: object
          status:
            description: How the present version stands on the hosts.
            properties:
              applied:
                description: How many of them have this version.
                format: int64
                type: integer
              conditions:
                description: '`Applied`: True once every selected host has it; else
                  it names a host that does not, and why.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, and what to do about it.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The metadata.generation that it was made from.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in CamelCase.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about.
                      maxLength: 316
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation that this status is about.
                format: int64
                type: integer
              refused:
                description: How many have refused it.
                format: int64
                type: integer
              selected:
                description: How many hosts it selects.
                format: int64
                type: integer
              version:
                description: A hash of `settings` and `hooks`.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
    clusterctl.cluster.x-k8s.io/move: ""
  name: ferrulehosts.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ferrule
    kind: FerruleHost
    listKind: FerruleHostList
    plural: ferrulehosts
    shortNames:
    - fh
    singular: ferrulehost
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.nodeRef.name
      name: Node
      type: string
    - jsonPath: .spec.assignment.machine
      name: Machine
      type: string
    - jsonPath: .status.summary.product
      name: Product
      type: string
    - jsonPath: .status.summary.cores
      name: Cores
      type: integer
    - jsonPath: .status.summary.memory
      name: Memory
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .metadata.annotations.ferrule\.infrastructure\.cluster\.x-k8s\.io/operation
      name: Operation
      priority: 1
      type: string
    - jsonPath: .spec.reservation.group
      name: Reserved
      priority: 1
      type: string
    - jsonPath: .spec.pool
      name: Pool
      priority: 1
      type: string
    - jsonPath: .status.summary.disks
      name: Disks
      priority: 1
      type: integer
    - jsonPath: .status.summary.gpus
      name: GPUs
      priority: 1
      type: integer
    - jsonPath: .status.summary.address
      name: Address
      priority: 1
      type: string
    - jsonPath: .status.summary.serial
      name: Serial
      priority: 1
      type: string
    - jsonPath: .status.enrollment.fingerprint
      name: Key
      priority: 1
      type: string
    - jsonPath: .status.summary.agentVersion
      name: Agent
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One server that runs ferrule-agent. What its agent says is in
          the FerruleReport of the same name.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            properties:
              name:
                maxLength: 240
                type: string
            type: object
          spec:
            default: {}
            description: What operators decide about the host, and its assignment
              to a machine.
            properties:
              acceptedHardware:
                description: The hash of an inventory that is to be the new baseline
                  for hardware-drift. `ferrulectl accept` copies it from the report's
                  hardwareHash.
                maxLength: 128
                type: string
              assignment:
                description: 'The machine that holds this host, with every choice
                  resolved. The controller writes it. It can change in two ways only:
                  bootstrap is removed, and release is added.'
                properties:
                  adopt:
                    description: If true, the Node was running already, and there
                      never was a bootstrap.
                    type: boolean
                  bootstrap:
                    description: The order to bootstrap. It is removed, for good,
                      when bootstrap has ended.
                    properties:
                      kubernetes:
                        description: The FerruleMachine's spec.kubernetes.
                        properties:
                          install:
                            description: How the programs come.
                            enum:
                            - Auto
                            - Packages
                            - Download
                            - Never
                            type: string
                          url:
                            description: Their mirror.
                            maxLength: 1024
                            type: string
                        type: object
                      secretName:
                        description: The Secret that holds the data, under the key
                          "value".
                        maxLength: 253
                        minLength: 1
                        type: string
                      timeoutSeconds:
                        description: How long the bootstrap may take.
                        format: int32
                        minimum: 1
                        type: integer
                    required:
                    - secretName
                    type: object
                  claimTime:
                    description: When the host was claimed. A bootstrap never links
                      a Node that is older.
                    format: date-time
                    type: string
                  cluster:
                    description: The name of the Cluster. The Node is looked for through
                      the Secret CLUSTER-kubeconfig.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  controlPlane:
                    description: Whether the Machine is of a control plane, whose
                      default cleanup is Reboot.
                    type: boolean
                  disks:
                    description: The chosen whole disks. The agent checks each against
                      its device before bootstrap.
                    items:
                      properties:
                        contents:
                          description: What was on it when it was chosen.
                          maxLength: 128
                          type: string
                        kept:
                          description: It comes from an earlier machine of the group.
                          type: boolean
                        name:
                          description: The name in the FerruleMachine.
                          maxLength: 63
                          type: string
                        onRelease:
                          description: What the release does to it.
                          enum:
                          - Keep
                          - Wipe
                          - Erase
                          type: string
                        path:
                          description: A stable path of the device.
                          maxLength: 512
                          type: string
                        serial:
                          description: Its serial number.
                          maxLength: 128
                          type: string
                        sizeBytes:
                          description: Its size.
                          format: int64
                          minimum: 0
                          type: integer
                        wwn:
                          description: Its World Wide Name.
                          maxLength: 256
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  group:
                    description: CLUSTER/NAME, by the Machine's MachineDeployment
                      or control plane, or else its own name.
                    maxLength: 320
                    type: string
                  id:
                    description: Random. It keys the host's record of having run the
                      bootstrap.
                    maxLength: 64
                    pattern: ^[0-9A-Za-z][-0-9A-Za-z]*$
                    type: string
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: The host's labels at the claim, for bootstrap data.
                    maxProperties: 256
                    type: object
                  machine:
                    description: The name of the FerruleMachine.
                    maxLength: 253
                    minLength: 1
                    type: string
                  ports:
                    description: The chosen network ports. They are never configured.
                    items:
                      properties:
                        address:
                          description: Its IP address.
                          maxLength: 128
                          type: string
                        interface:
                          description: The interface on the host.
                          maxLength: 128
                          type: string
                        mac:
                          description: Its hardware address.
                          maxLength: 128
                          type: string
                        name:
                          description: The name in the FerruleMachine.
                          maxLength: 63
                          type: string
                        prefixLength:
                          description: The length of its network's prefix.
                          maximum: 128
                          minimum: 0
                          type: integer
                      required:
                      - name
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  providerID:
                    description: What an empty spec.providerID of the Node is set
                      to.
                    maxLength: 512
                    minLength: 1
                    type: string
                  release:
                    description: The order to release the host. It is added for good.
                    properties:
                      cleanup:
                        description: Reset undoes the bootstrap, and reboots if nothing
                          less makes the host clean; Reboot always reboots; None leaves
                          the host and its Node as they are. GiveUp, from `ferrulectl
                          release --force`, drops the assignment without the host's
                          answer, and the host is not ready until it has been released
                          again.
                        enum:
                        - Reset
                        - Reboot
                        - None
                        - GiveUp
                        type: string
                      keepNode:
                        description: If true, the Node is not deleted, because its
                          whole cluster is going.
                        type: boolean
                    required:
                    - cleanup
                    type: object
                  user:
                    description: The host's spec.user at the claim. No other user
                      gets the bootstrap data.
                    maxLength: 253
                    type: string
                  version:
                    description: The Kubernetes version that the Machine asks for.
                    maxLength: 256
                    type: string
                required:
                - id
                - providerID
                type: object
                x-kubernetes-validations:
                - message: an assignment cannot be changed or replaced; release the
                    host first
                  rule: 'self.id == oldSelf.id && self.providerID == oldSelf.providerID
                    && (has(self.machine) ? has(oldSelf.machine) && self.machine ==
                    oldSelf.machine : !has(oldSelf.machine)) && (has(self.cluster)
                    ? has(oldSelf.cluster) && self.cluster == oldSelf.cluster : !has(oldSelf.cluster))
                    && (has(self.user) ? has(oldSelf.user) && self.user == oldSelf.user
                    : !has(oldSelf.user)) && (has(self.version) ? has(oldSelf.version)
                    && self.version == oldSelf.version : !has(oldSelf.version)) &&
                    (has(self.group) ? has(oldSelf.group) && self.group == oldSelf.group
                    : !has(oldSelf.group)) && (has(self.claimTime) ? has(oldSelf.claimTime)
                    && self.claimTime == oldSelf.claimTime : !has(oldSelf.claimTime))
                    && (has(self.controlPlane) ? has(oldSelf.controlPlane) && self.controlPlane
                    == oldSelf.controlPlane : !has(oldSelf.controlPlane)) && (has(self.adopt)
                    ? has(oldSelf.adopt) && self.adopt == oldSelf.adopt : !has(oldSelf.adopt))
                    && (has(self.ports) ? has(oldSelf.ports) && self.ports == oldSelf.ports
                    : !has(oldSelf.ports)) && (has(self.labels) ? has(oldSelf.labels)
                    && self.labels == oldSelf.labels : !has(oldSelf.labels)) && (has(self.disks)
                    ? has(oldSelf.disks) && self.disks == oldSelf.disks : !has(oldSelf.disks))'
                - message: only an assignment that is being released can lack machine
                    or cluster
                  rule: has(self.release) || (has(self.machine) && has(self.cluster))
                - message: bootstrap can only be removed
                  rule: '!has(self.bootstrap) || (has(oldSelf.bootstrap) && self.bootstrap
                    == oldSelf.bootstrap)'
                - message: a release cannot be changed or taken back
                  rule: '!has(oldSelf.release) || (has(self.release) && self.release
                    == oldSelf.release)'
              expect:
                description: 'For a host that is declared ahead: serial, mac or both.
                  The first key whose hardware matches is approved.'
                minProperties: 1
                properties:
                  mac:
                    description: The permanent address of one of its physical ports.
                    maxLength: 95
                    pattern: ^[0-9a-fA-F]{2}([:-][0-9a-fA-F]{2})+$
                    type: string
                  serial:
                    description: The system's serial number.
                    maxLength: 128
                    minLength: 1
                    type: string
                type: object
              ignoreChecks:
                description: The names of checks whose failure does not make this
                  host unready.
                items:
                  maxLength: 128
                  minLength: 1
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              keptDisks:
                description: Disks that only their group gets again. The controller
                  writes them with the release.
                items:
                  properties:
                    group:
                      description: As in an assignment.
                      maxLength: 320
                      pattern: ^[^/]+/[^/]+$
                      type: string
                    name:
                      description: The name in the FerruleMachine.
                      maxLength: 63
                      type: string
                    path:
                      description: A stable path of the device.
                      maxLength: 512
                      type: string
                    serial:
                      description: Its serial number.
                      maxLength: 128
                      type: string
                    until:
                      description: When the record ends. Set while its Cluster is
                        missing.
                      format: date-time
                      type: string
                    wwn:
                      description: Its World Wide Name.
                      maxLength: 256
                      type: string
                  required:
                  - name
                  - group
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              maintenance:
                description: If true, the host is never claimed, its hardware faults
                  are not passed on to its Node or machine, and no MachineHealthCheck
                  replaces its Machine.
                type: boolean
              pool:
                description: If set, only a FerruleMachine with the same spec.pool
                  gets this host.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              reservation:
                description: Holds the host for the next machine of a group. The controller
                  writes it with the release, and `ferrulectl release` ends it.
                properties:
                  controlPlane:
                    description: Whether the group is a control plane.
                    type: boolean
                  group:
                    description: As in an assignment.
                    maxLength: 320
                    pattern: ^[^/]+/[^/]+$
                    type: string
                  lastResort:
                    description: Its Machine was remediated, so other hosts are tried
                      first.
                    type: boolean
                  until:
                    description: When it ends. Set while the group has no use for
                      the host.
                    format: date-time
                    type: string
                required:
                - group
                type: object
              user:
                description: The Kubernetes user that speaks for this host. Setting
                  it approves the host, and clearing it revokes the host's access.
                maxLength: 253
                type: string
            type: object
            x-kubernetes-validations:
            - message: an assignment can be removed only once it has release (see
                `ferrulectl release`)
              rule: '!has(oldSelf.assignment) || has(self.assignment) || has(oldSelf.assignment.release)'
          status:
            description: What the controller has worked out. If it is lost, all but
              lastFailure is rebuilt.
            properties:
              assignmentID:
                description: The id of the assignment that this status is about. Absent
                  for a free host.
                maxLength: 64
                type: string
              conditions:
                description: Ready, Approved, Connected, ChecksPassed, HardwareHealthy
                  and NodeLinked; while the host is assigned, also Bootstrapped, MachinePresent,
                  KubeletVersionMatches and Released; with profiles, ProfilesApplied.
                items:
                  properties:
                    lastTransitionTime:
                      description: When status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, and what to do about it.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The metadata.generation that it was made from.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in CamelCase.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about.
                      maxLength: 316
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              drain:
                description: Only in maintenance, and with the annotation `P/drain`.
                properties:
                  done:
                    description: Whether the Node is cordoned and empty.
                    type: boolean
                  message:
                    description: What is still awaited.
                    type: string
                type: object
              enrollment:
                description: A key that waits for approval, and what it says about
                  its hardware.
                properties:
                  fingerprint:
                    description: The key's short fingerprint, which `ferrulectl status`
                      shows on the host.
                    maxLength: 64
                    type: string
                  macs:
                    description: The permanent addresses of its physical ports.
                    items:
                      maxLength: 128
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  product:
                    description: The system's model.
                    maxLength: 128
                    type: string
                  serial:
                    description: The system's serial number.
                    maxLength: 128
                    type: string
                  user:
                    description: What to copy to spec.user to approve it.
                    maxLength: 253
                    type: string
                  vendor:
                    description: The system's vendor.
                    maxLength: 128
                    type: string
                  withoutToken:
                    description: It asks with the certificate that it once had. `ferrulectl
                      approve` takes it by name only.
                    type: boolean
                type: object
              initialization:
                description: How far the host has come.
                properties:
                  provisioned:
                    description: Turns true with the phase Provisioned, and stays
                      so until the host is released or has left its cluster.
                    type: boolean
                type: object
              lastFailure:
                description: The latest failed bootstrap. It outlives the release,
                  after which it cannot be rebuilt.
                properties:
                  assignmentID:
                    description: The assignment's id.
                    type: string
                  count:
                    description: How often in a row that group has failed on this
                      host.
                    format: int64
                    type: integer
                  exitStatus:
                    description: That step's exit status.
                    format: int64
                    type: integer
                  group:
                    description: The assignment's group.
                    type: string
                  logSecretName:
                    description: The Secret that the host sends the end of its log
                      to.
                    type: string
                  machine:
                    description: The FerruleMachine.
                    type: string
                  message:
                    description: The cause, for people.
                    type: string
                  output:
                    description: 'Only with bootstrap.reportOutput: the end of its
                      output.'
                    type: string
                  reason:
                    description: The cause, in CamelCase.
                    type: string
                  step:
                    description: The step that failed.
                    type: string
                  time:
                    description: When the controller learned of it.
                    format: date-time
                    type: string
                type: object
              lastUpdated:
                description: When the phase last changed.
                format: date-time
                type: string
              nodeRef:
                description: The Node that is proved to run on this host.
                properties:
                  name:
                    description: The Node's name.
                    maxLength: 253
                    type: string
                type: object
              observedGeneration:
                description: The metadata.generation that this status was made from.
                format: int64
                type: integer
              phase:
                description: Pending, NotReady, Available, Reserved, Maintenance,
                  InUse, Provisioning, Provisioned, Failed, Releasing or Quarantined.
                  Only an Available or Reserved host is picked for bootstrap.
                maxLength: 64
                type: string
              profiles:
                description: The FerruleHostProfiles that select the host, in name
                  order. It may read these and no others.
                items:
                  properties:
                    name:
                      description: The profile.
                      maxLength: 253
                      type: string
                    version:
                      description: A hash of its settings and hooks.
                      maxLength: 64
                      type: string
                  required:
                  - name
                  - version
                  type: object
                maxItems: 32
                type: array
              providerID:
                description: The linked Node's spec.providerID.
                type: string
              summary:
                description: A few facts from the report, for printer columns.
                properties:
                  address:
                    description: The first of the host's addresses.
                    type: string
                  agentVersion:
                    description: The version of its agent.
                    type: string
                  architecture:
                    description: As Kubernetes names it, such as amd64.
                    type: string
                  cores:
                    description: Physical cores that are online.
                    format: int64
                    type: integer
                  disks:
                    description: Whole physical disks.
                    format: int64
                    type: integer
                  gpus:
                    description: GPUs and accelerators.
                    format: int64
                    type: integer
                  memory:
                    description: memoryBytes, for people.
                    type: string
                  memoryBytes:
                    description: Installed memory, where the firmware tells it; else
                      what the kernel can use.
                    format: int64
                    type: integer
                  nics:
                    description: Physical network ports.
                    format: int64
                    type: integer
                  product:
                    description: The system's model.
                    type: string
                  serial:
                    description: The system's serial number.
                    type: string
                  vendor:
                    description: The system's vendor.
                    type: string
                type: object
              work:
                description: What FerruleOperations have ordered of the host. It is
                  in the status, so that the right to edit a host is not enough to
                  order any. The FerruleReport's status.work has the results.
                items:
                  properties:
                    hold:
                      description: The agent only says whether it could start.
                      type: boolean
                    hook:
                      description: Runs `operation.d/NAME` on the host.
                      properties:
                        name:
                          description: The hook's file name.
                          maxLength: 63
                          pattern: ^[0-9A-Za-z][-_.0-9A-Za-z]*$
                          type: string
                        parameters:
                          additionalProperties:
                            maxLength: 4096
                            type: string
                          description: What the hook reads on its standard input.
                            They never pass through a shell.
                          maxProperties: 32
                          type: object
                      required:
                      - name
                      type: object
                    id:
                      description: The host does the work of one ID at most once.
                      maxLength: 64
                      pattern: ^[0-9A-Za-z][-0-9A-Za-z]*$
                      type: string
                    kind:
                      description: One of the agent's capabilities; for example reboot.
                      maxLength: 63
                      type: string
                    kubernetes:
                      description: The FerruleMachine's spec.kubernetes.
                      properties:
                        install:
                          description: How the programs come.
                          enum:
                          - Auto
                          - Packages
                          - Download
                          - Never
                          type: string
                        url:
                          description: Their mirror.
                          maxLength: 1024
                          type: string
                      type: object
                    logs:
                      description: Reads the end of the host's journal, at most 512
                        KiB, into a Secret that goes after 5 minutes.
                      properties:
                        bootstrap:
                          description: The log of the latest bootstrap or release
                            instead.
                          type: boolean
                        kernel:
                          description: Only the kernel's messages.
                          type: boolean
                        operation:
                          description: The log of the latest hook, reset or wipe instead.
                          type: boolean
                        sinceSeconds:
                          description: Only entries that are no older.
                          format: int64
                          maximum: 315360000
                          minimum: 1
                          type: integer
                        units:
                          description: Only these systemd units' entries.
                          items:
                            maxLength: 255
                            pattern: ^[0-9A-Za-z][-_.:@0-9A-Za-z]*$
                            type: string
                          maxItems: 16
                          type: array
                      type: object
                    secretName:
                      description: The Secret that the host writes its logs to, or
                        reads a kubeconfig from.
                      type: string
                    timeoutSeconds:
                      description: The time limit on the host.
                      format: int64
                      type: integer
                    upgrade:
                      description: Upgrades the Node with kubeadm.
                      properties:
                        ignorePreflightErrors:
                          description: As in the KubeadmConfig.
                          items:
                            maxLength: 512
                            type: string
                          maxItems: 50
                          type: array
                          x-kubernetes-list-type: atomic
                        patchesDirectory:
                          description: As in the KubeadmConfig.
                          maxLength: 512
                          type: string
                        version:
                          description: Such as v1.35.0.
                          maxLength: 64
                          pattern: ^v[0-9]+\.[0-9]+\.[0-9]+$
                          type: string
                      required:
                      - version
                      type: object
                    wipe:
                      description: Makes disks of one free host blank. Nothing is
                        written if one of them is in use.
                      properties:
                        disks:
                          description: The serial number or WWN of each, as in the
                            host's inventory.
                          items:
                            maxLength: 256
                            minLength: 1
                            type: string
                          maxItems: 256
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        method:
                          description: '`Wipe` removes signatures. `Erase` zeroes
                            every block, and reads it back.'
                          enum:
                          - Wipe
                          - Erase
                          type: string
                      required:
                      - disks
                      type: object
                  required:
                  - id
                  - kind
                  type: object
                maxItems: 2
                type: array
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
    cluster.x-k8s.io/v1beta2: v1alpha1
  name: ferrulemachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ferrule
    kind: FerruleMachine
    listKind: FerruleMachineList
    plural: ferrulemachines
    shortNames:
    - fm
    singular: ferrulemachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.hostRef.name
      name: Host
      type: string
    - jsonPath: .status.nodeRef.name
      name: Node
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.providerID
      name: ProviderID
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The infrastructure of one Machine. It claims a FerruleHost, and
          releases it when deleted.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: What the machine wants of a host. Every field is optional.
              Once it holds one, only cleanup, reuseHost and releaseTimeoutSeconds
              still have an effect.
            properties:
              adopt:
                description: If true, take over the Node that runs on hostName, and
                  run no bootstrap. A FerruleMachine's cannot be changed.
                type: boolean
              bootstrapTimeoutSeconds:
                description: How long bootstrap may take. The default is 1800.
                format: int32
                minimum: 1
                type: integer
              cleanup:
                description: What the host does at release, which is when this is
                  read. Reset undoes the bootstrap, and reboots if nothing less makes
                  the host clean; Reboot always reboots; None leaves host and Node
                  running. The default is None for an adopted Node, Reboot for a control
                  plane, and otherwise Reset.
                enum:
                - Reset
                - Reboot
                - None
                type: string
              disks:
                description: Whole disks to choose, by default of the blank and local
                  ones. Bootstrap data gets them as ferrule.disks.NAME.path and .size_bytes.
                items:
                  properties:
                    contents:
                      description: Blank, the default, takes only a disk on which
                        udev finds nothing. Any also takes one that holds data, but
                        never one that is in use.
                      enum:
                      - Blank
                      - Any
                      type: string
                    maxSize:
                      anyOf:
                      - type: integer
                      - type: string
                      description: Such as 2Ti.
                      maxLength: 32
                      minimum: 0
                      pattern: ^[0-9]+(\.[0-9]+)?([KMGTP]i|[kMGTP]|[eE][0-9]+)?$
                      x-kubernetes-int-or-string: true
                    minSize:
                      anyOf:
                      - type: integer
                      - type: string
                      description: Such as 500Gi.
                      maxLength: 32
                      minimum: 0
                      pattern: ^[0-9]+(\.[0-9]+)?([KMGTP]i|[kMGTP]|[eE][0-9]+)?$
                      x-kubernetes-int-or-string: true
                    model:
                      description: A shell pattern, such as "SAMSUNG*".
                      maxLength: 128
                      minLength: 1
                      type: string
                    name:
                      description: By default disk0, disk1 and so on.
                      maxLength: 63
                      pattern: ^[a-z]([-_a-z0-9]*[a-z0-9])?$
                      type: string
                    onRelease:
                      description: Keep, the default, saves the disk for the group's
                        next machine. Wipe removes its signatures, and Erase every
                        block. It is read at the claim.
                      enum:
                      - Keep
                      - Wipe
                      - Erase
                      type: string
                    rotational:
                      description: true for a spinning disk, false for flash, unset
                        for either.
                      type: boolean
                    serial:
                      description: A shell pattern for its serial number.
                      maxLength: 128
                      minLength: 1
                      type: string
                    transport:
                      description: By default any but usb, fc, iscsi and nvme-of.
                      items:
                        enum:
                        - nvme
                        - nvme-of
                        - sata
                        - sas
                        - raid
                        - fc
                        - iscsi
                        - usb
                        - virtio
                        - mmc
                        - scsi
                        type: string
                      maxItems: 16
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: set
                    wwn:
                      description: A shell pattern for its World Wide Name.
                      maxLength: 128
                      minLength: 1
                      type: string
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: a name is used twice
                  rule: self.all(a, !has(a.name) || self.exists_one(b, has(b.name)
                    && b.name == a.name))
              hardware:
                description: The least that the host must have. The smallest that
                  fits is taken.
                properties:
                  architecture:
                    description: As Kubernetes names it.
                    enum:
                    - amd64
                    - arm64
                    - arm
                    - ppc64le
                    - s390x
                    - riscv64
                    - loong64
                    type: string
                  minCores:
                    description: Physical cores.
                    format: int32
                    minimum: 0
                    type: integer
                  minGPUs:
                    description: GPUs and accelerators.
                    format: int32
                    minimum: 0
                    type: integer
                  minMemory:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Such as 256Gi. It is held against installed memory
                      where the firmware tells that, else against what the kernel
                      can use.
                    maxLength: 32
                    minimum: 0
                    pattern: ^[0-9]+(\.[0-9]+)?([KMGTP]i|[kMGTP]|[eE][0-9]+)?$
                    x-kubernetes-int-or-string: true
                type: object
              hostName:
                description: The one FerruleHost to use, in this namespace.
                maxLength: 240
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              hostSelector:
                description: The labels that the host must have.
                properties:
                  matchExpressions:
                    description: Further tests, all of which must hold.
                    items:
                      properties:
                        key:
                          description: The label.
                          maxLength: 317
                          minLength: 1
                          type: string
                        operator:
                          description: The test.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: For In and NotIn.
                          items:
                            maxLength: 63
                            type: string
                          maxItems: 256
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (self.operator == 'In' || self.operator == 'NotIn')
                          == (has(self.values) && size(self.values) > 0)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: Labels with exactly these values.
                    maxProperties: 32
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              kubernetes:
                description: Where the host gets the Machine's version, for kubeadm.
                  A FerruleMachine's cannot be changed.
                properties:
                  install:
                    description: Auto, the default, takes Packages where a package
                      owns the kubelet, and else Download. Never leaves it to the
                      image, a hook or the data.
                    enum:
                    - Auto
                    - Packages
                    - Download
                    - Never
                    type: string
                  url:
                    description: A mirror of https://dl.k8s.io/release or, with Packages,
                      of https://pkgs.k8s.io.
                    maxLength: 1024
                    pattern: ^(https?|file)://[!-~]+$
                    type: string
                type: object
              pool:
                description: The spec.pool that the host must have. Without it, the
                  host must have none.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              ports:
                description: Network interfaces to choose; they are never configured.
                  Bootstrap data gets them as ferrule.ports.NAME.interface, .mac,
                  .address and .prefix_length.
                items:
                  properties:
                    interface:
                      description: A shell pattern for the interface's name, such
                        as "ens*".
                      maxLength: 64
                      minLength: 1
                      type: string
                    minSpeedMbps:
                      description: The least speed of its link.
                      format: int32
                      minimum: 0
                      type: integer
                    name:
                      description: By default its network's; without one, port0, port1
                        and so on by position.
                      maxLength: 63
                      pattern: ^[a-z]([-_a-z0-9]*[a-z0-9])?$
                      type: string
                    network:
                      description: One of the FerruleCluster's networks, in which
                        it must have an address.
                      maxLength: 63
                      pattern: ^[a-z]([-_a-z0-9]*[a-z0-9])?$
                      type: string
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: a name is used twice
                  rule: self.all(a, !has(a.name) || self.exists_one(b, has(b.name)
                    && b.name == a.name))
              providerID:
                description: The Node's. The controller writes it, once the Node is
                  proved to run on the host.
                maxLength: 512
                minLength: 1
                type: string
              releaseTimeoutSeconds:
                description: How long deletion waits for the host to clean up; the
                  default is 300. After that the machine goes, and the host stays
                  unclaimable until it has cleaned up.
                format: int32
                minimum: 0
                type: integer
              reuseHost:
                description: If true, the release reserves the host for the group's
                  next machine. The default is true for a control plane, and for a
                  MachineDeployment's machine that keeps a disk.
                type: boolean
            type: object
            x-kubernetes-validations:
            - message: give hostName or hostSelector, not both
              rule: '!has(self.hostName) || !has(self.hostSelector)'
            - message: adopt needs hostName
              rule: '!has(self.adopt) || !self.adopt || has(self.hostName)'
            - message: providerID cannot be changed or removed
              rule: '!has(oldSelf.providerID) || (has(self.providerID) && self.providerID
                == oldSelf.providerID)'
            - message: adopt cannot be changed
              rule: (has(self.adopt) && self.adopt) == (has(oldSelf.adopt) && oldSelf.adopt)
            - message: kubernetes cannot be changed
              rule: 'has(self.kubernetes) ? has(oldSelf.kubernetes) && self.kubernetes
                == oldSelf.kubernetes : !has(oldSelf.kubernetes)'
          status:
            description: What the controller has worked out. All of it can be lost
              and rebuilt.
            properties:
              addresses:
                description: The host's name and addresses, without the control plane's
                  floating one.
                items:
                  properties:
                    address:
                      description: The address.
                      maxLength: 256
                      minLength: 1
                      type: string
                    type:
                      description: The kind of address.
                      enum:
                      - Hostname
                      - InternalIP
                      - ExternalIP
                      - InternalDNS
                      - ExternalDNS
                      type: string
                  required:
                  - type
                  - address
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: Ready, Paused and HostAssigned; and from its host Bootstrapped,
                  NodeLinked, KubeletVersionMatches, HardwareHealthy and Released.
                items:
                  properties:
                    lastTransitionTime:
                      description: When status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, and what to do about it.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation seen.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in CamelCase.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about.
                      maxLength: 316
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failureDomain:
                description: The host's value of the FerruleCluster's failureDomainLabel.
                maxLength: 256
                minLength: 1
                type: string
              hostRef:
                description: The FerruleHost that it has claimed.
                properties:
                  name:
                    description: The host's name.
                    type: string
                type: object
              initialization:
                description: How far the machine has come.
                properties:
                  provisioned:
                    description: It has a providerID, and its host holds its assignment.
                    type: boolean
                type: object
              lastUpdated:
                description: When the reason of Ready last changed.
                format: date-time
                type: string
              nodeRef:
                description: The Node that is proved to run on the host.
                properties:
                  name:
                    description: The Node's name.
                    type: string
                type: object
              observedGeneration:
                description: The metadata.generation that this status was made from.
                format: int64
                type: integer
              resolved:
                description: A copy of that host's spec.assignment; see `kubectl explain
                  fh.spec.assignment`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
    cluster.x-k8s.io/v1beta2: v1alpha1
  name: ferrulemachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ferrule
    kind: FerruleMachineTemplate
    listKind: FerruleMachineTemplateList
    plural: ferrulemachinetemplates
    shortNames:
    - fmt
    singular: ferrulemachinetemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.capacity.cpu
      name: CPU
      type: string
    - jsonPath: .status.capacity.memory
      name: Memory
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: What Cluster API copies FerruleMachines from. An edit affects
          only later copies.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The template.
            properties:
              template:
                description: What each FerruleMachine gets.
                properties:
                  metadata:
                    description: Its labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Its annotations.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Its labels.
                        type: object
                    type: object
                  spec:
                    default: {}
                    description: What it wants of a host. Every field is optional.
                    properties:
                      adopt:
                        description: If true, take over the Node that runs on hostName,
                          and run no bootstrap. A FerruleMachine's cannot be changed.
                        type: boolean
                      bootstrapTimeoutSeconds:
                        description: How long bootstrap may take. The default is 1800.
                        format: int32
                        minimum: 1
                        type: integer
                      cleanup:
                        description: What the host does at release, which is when
                          this is read. Reset undoes the bootstrap, and reboots if
                          nothing less makes the host clean; Reboot always reboots;
                          None leaves host and Node running. The default is None for
                          an adopted Node, Reboot for a control plane, and otherwise
                          Reset.
                        enum:
                        - Reset
                        - Reboot
                        - None
                        type: string
                      disks:
                        description: Whole disks to choose, by default of the blank
                          and local ones. Bootstrap data gets them as ferrule.disks.NAME.path
                          and .size_bytes.
                        items:
                          properties:
                            contents:
                              description: Blank, the default, takes only a disk on
                                which udev finds nothing. Any also takes one that
                                holds data, but never one that is in use.
                              enum:
                              - Blank
                              - Any
                              type: string
                            maxSize:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Such as 2Ti.
                              maxLength: 32
                              minimum: 0
                              pattern: ^[0-9]+(\.[0-9]+)?([KMGTP]i|[kMGTP]|[eE][0-9]+)?$
                              x-kubernetes-int-or-string: true
                            minSize:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Such as 500Gi.
                              maxLength: 32
                              minimum: 0
                              pattern: ^[0-9]+(\.[0-9]+)?([KMGTP]i|[kMGTP]|[eE][0-9]+)?$
                              x-kubernetes-int-or-string: true
                            model:
                              description: A shell pattern, such as "SAMSUNG*".
                              maxLength: 128
                              minLength: 1
                              type: string
                            name:
                              description: By default disk0, disk1 and so on.
                              maxLength: 63
                              pattern: ^[a-z]([-_a-z0-9]*[a-z0-9])?$
                              type: string
                            onRelease:
                              description: Keep, the default, saves the disk for the
                                group's next machine. Wipe removes its signatures,
                                and Erase every block. It is read at the claim.
                              enum:
                              - Keep
                              - Wipe
                              - Erase
                              type: string
                            rotational:
                              description: true for a spinning disk, false for flash,
                                unset for either.
                              type: boolean
                            serial:
                              description: A shell pattern for its serial number.
                              maxLength: 128
                              minLength: 1
                              type: string
                            transport:
                              description: By default any but usb, fc, iscsi and nvme-of.
                              items:
                                enum:
                                - nvme
                                - nvme-of
                                - sata
                                - sas
                                - raid
                                - fc
                                - iscsi
                                - usb
                                - virtio
                                - mmc
                                - scsi
                                type: string
                              maxItems: 16
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: set
                            wwn:
                              description: A shell pattern for its World Wide Name.
                              maxLength: 128
                              minLength: 1
                              type: string
                          type: object
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: atomic
                        x-kubernetes-validations:
                        - message: a name is used twice
                          rule: self.all(a, !has(a.name) || self.exists_one(b, has(b.name)
                            && b.name == a.name))
                      hardware:
                        description: The least that the host must have. The smallest
                          that fits is taken.
                        properties:
                          architecture:
                            description: As Kubernetes names it.
                            enum:
                            - amd64
                            - arm64
                            - arm
                            - ppc64le
                            - s390x
                            - riscv64
                            - loong64
                            type: string
                          minCores:
                            description: Physical cores.
                            format: int32
                            minimum: 0
                            type: integer
                          minGPUs:
                            description: GPUs and accelerators.
                            format: int32
                            minimum: 0
                            type: integer
                          minMemory:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Such as 256Gi. It is held against installed
                              memory where the firmware tells that, else against what
                              the kernel can use.
                            maxLength: 32
                            minimum: 0
                            pattern: ^[0-9]+(\.[0-9]+)?([KMGTP]i|[kMGTP]|[eE][0-9]+)?$
                            x-kubernetes-int-or-string: true
                        type: object
                      hostName:
                        description: The one FerruleHost to use, in this namespace.
                        maxLength: 240
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                      hostSelector:
                        description: The labels that the host must have.
                        properties:
                          matchExpressions:
                            description: Further tests, all of which must hold.
                            items:
                              properties:
                                key:
                                  description: The label.
                                  maxLength: 317
                                  minLength: 1
                                  type: string
                                operator:
                                  description: The test.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: For In and NotIn.
                                  items:
                                    maxLength: 63
                                    type: string
                                  maxItems: 256
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - key
                              - operator
                              type: object
                              x-kubernetes-validations:
                              - message: In and NotIn need values; Exists and DoesNotExist
                                  take none
                                rule: (self.operator == 'In' || self.operator == 'NotIn')
                                  == (has(self.values) && size(self.values) > 0)
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: atomic
                          matchLabels:
                            additionalProperties:
                              maxLength: 63
                              type: string
                            description: Labels with exactly these values.
                            maxProperties: 32
                            type: object
                        type: object
                        x-kubernetes-map-type: atomic
                      kubernetes:
                        description: Where the host gets the Machine's version, for
                          kubeadm. A FerruleMachine's cannot be changed.
                        properties:
                          install:
                            description: Auto, the default, takes Packages where a
                              package owns the kubelet, and else Download. Never leaves
                              it to the image, a hook or the data.
                            enum:
                            - Auto
                            - Packages
                            - Download
                            - Never
                            type: string
                          url:
                            description: A mirror of https://dl.k8s.io/release or,
                              with Packages, of https://pkgs.k8s.io.
                            maxLength: 1024
                            pattern: ^(https?|file)://[!-~]+$
                            type: string
                        type: object
                      pool:
                        description: The spec.pool that the host must have. Without
                          it, the host must have none.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                      ports:
                        description: Network interfaces to choose; they are never
                          configured. Bootstrap data gets them as ferrule.ports.NAME.interface,
                          .mac, .address and .prefix_length.
                        items:
                          properties:
                            interface:
                              description: A shell pattern for the interface's name,
                                such as "ens*".
                              maxLength: 64
                              minLength: 1
                              type: string
                            minSpeedMbps:
                              description: The least speed of its link.
                              format: int32
                              minimum: 0
                              type: integer
                            name:
                              description: By default its network's; without one,
                                port0, port1 and so on by position.
                              maxLength: 63
                              pattern: ^[a-z]([-_a-z0-9]*[a-z0-9])?$
                              type: string
                            network:
                              description: One of the FerruleCluster's networks, in
                                which it must have an address.
                              maxLength: 63
                              pattern: ^[a-z]([-_a-z0-9]*[a-z0-9])?$
                              type: string
                          type: object
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: atomic
                        x-kubernetes-validations:
                        - message: a name is used twice
                          rule: self.all(a, !has(a.name) || self.exists_one(b, has(b.name)
                            && b.name == a.name))
                      releaseTimeoutSeconds:
                        description: How long deletion waits for the host to clean
                          up; the default is 300. After that the machine goes, and
                          the host stays unclaimable until it has cleaned up.
                        format: int32
                        minimum: 0
                        type: integer
                      reuseHost:
                        description: If true, the release reserves the host for the
                          group's next machine. The default is true for a control
                          plane, and for a MachineDeployment's machine that keeps
                          a disk.
                        type: boolean
                    type: object
                    x-kubernetes-validations:
                    - message: give hostName or hostSelector, not both
                      rule: '!has(self.hostName) || !has(self.hostSelector)'
                    - message: adopt needs hostName
                      rule: '!has(self.adopt) || !self.adopt || has(self.hostName)'
                type: object
            required:
            - template
            type: object
          status:
            description: For the cluster autoscaler, about the hosts that match hostName,
              hostSelector and hardware, free or not.
            properties:
              capacity:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  x-kubernetes-int-or-string: true
                description: The least cpu (threads), memory, and nvidia.com/gpu or
                  amd.com/gpu that any of them has.
                type: object
              nodeInfo:
                description: What those hosts have in common.
                properties:
                  architecture:
                    description: Unset if they differ.
                    enum:
                    - amd64
                    - arm64
                    - s390x
                    - ppc64le
                    type: string
                  operatingSystem:
                    description: Always linux.
                    maxLength: 64
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
    clusterctl.cluster.x-k8s.io/move: ""
  name: ferruleoperations.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ferrule
    kind: FerruleOperation
    listKind: FerruleOperationList
    plural: ferruleoperations
    shortNames:
    - fo
    singular: ferruleoperation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.kind
      name: Kind
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.total
      name: Total
      type: integer
    - jsonPath: .status.succeeded
      name: Succeeded
      type: integer
    - jsonPath: .status.failed
      name: Failed
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Succeeded")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Succeeded")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One kind of work, done at most once on each of some hosts of
          this namespace.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What to do, and where. Only `suspend` can change.
            properties:
              drain:
                description: Whether a host's Node is cordoned and drained first.
                  The default is true for `reboot`, `hook`, `reset` and `upgrade`.
                type: boolean
              hook:
                description: Runs `operation.d/NAME` on the host.
                properties:
                  name:
                    description: The hook's file name.
                    maxLength: 63
                    pattern: ^[0-9A-Za-z][-_.0-9A-Za-z]*$
                    type: string
                  parameters:
                    additionalProperties:
                      maxLength: 4096
                      type: string
                    description: What the hook reads on its standard input. They never
                      pass through a shell.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: a parameter's name must be letters, digits, hyphens
                        and underscores, and start with a letter
                      rule: self.all(name, name.matches('^[A-Za-z][-_0-9A-Za-z]{0,62}$'))
                required:
                - name
                type: object
              hostNames:
                description: The FerruleHosts, in the order in which they are taken.
                  All must exist.
                items:
                  maxLength: 240
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  type: string
                maxItems: 5000
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              hostSelector:
                description: The approved hosts that have these labels when the operation
                  is first seen. `{}` is all.
                properties:
                  matchExpressions:
                    description: Further tests, all of which must hold.
                    items:
                      properties:
                        key:
                          description: The label.
                          maxLength: 317
                          minLength: 1
                          type: string
                        operator:
                          description: The test.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: For In and NotIn.
                          items:
                            maxLength: 63
                            type: string
                          maxItems: 256
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (self.operator == 'In' || self.operator == 'NotIn')
                          == (has(self.values) && size(self.values) > 0)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: Labels with exactly these values.
                    maxProperties: 32
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              logs:
                description: Reads the end of the host's journal, at most 512 KiB,
                  into a Secret that goes after 5 minutes.
                properties:
                  bootstrap:
                    description: The log of the latest bootstrap or release instead.
                    type: boolean
                  kernel:
                    description: Only the kernel's messages.
                    type: boolean
                  operation:
                    description: The log of the latest hook, reset or wipe instead.
                    type: boolean
                  sinceSeconds:
                    description: Only entries that are no older.
                    format: int64
                    maximum: 315360000
                    minimum: 1
                    type: integer
                  units:
                    description: Only these systemd units' entries.
                    items:
                      maxLength: 255
                      pattern: ^[0-9A-Za-z][-_.:@0-9A-Za-z]*$
                      type: string
                    maxItems: 16
                    type: array
                type: object
                x-kubernetes-validations:
                - message: give at most one of units, kernel, bootstrap and operation
                  rule: '[has(self.units), has(self.kernel) && self.kernel, has(self.bootstrap)
                    && self.bootstrap, has(self.operation) && self.operation].filter(set,
                    set).size() <= 1'
              maxFailures:
                default: 0
                description: Once more hosts than this have failed, no further one
                  is started. The default is 0.
                format: int64
                minimum: 0
                type: integer
              maxUnavailable:
                default: 1
                description: How many hosts are worked on at once. The default is
                  1.
                format: int64
                minimum: 1
                type: integer
              reboot:
                description: Reboots the host.
                type: object
              redirect:
                description: Gives the agent its next kubeconfig. It switches once
                  that one works.
                properties:
                  secretName:
                    description: A Secret of the type `infrastructure.cluster.x-k8s.io/ferrule-redirect`,
                      with the key `kubeconfig`.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - secretName
                type: object
              reset:
                description: Cleans a free host up as after a machine, with the `release`
                  hooks.
                type: object
              suspend:
                description: Starts no further host, and lets running work end.
                type: boolean
              timeoutSeconds:
                default: 3600
                description: For each host, once for its drain, and again for its
                  work and its return. For `wipe`, the time without progress. The
                  default is 3600.
                format: int64
                maximum: 604800
                minimum: 1
                type: integer
              upgrade:
                description: Upgrades a Node to its Machine's version. The controller
                  makes these, for an update in place.
                properties:
                  ignorePreflightErrors:
                    description: As in the KubeadmConfig.
                    items:
                      maxLength: 512
                      type: string
                    maxItems: 50
                    type: array
                    x-kubernetes-list-type: atomic
                  patchesDirectory:
                    description: As in the KubeadmConfig.
                    maxLength: 512
                    type: string
                  version:
                    description: Such as v1.35.0.
                    maxLength: 64
                    pattern: ^v[0-9]+\.[0-9]+\.[0-9]+$
                    type: string
                required:
                - version
                type: object
              wipe:
                description: Makes disks of one free host blank. Nothing is written
                  if one of them is in use.
                properties:
                  disks:
                    description: The serial number or WWN of each, as in the host's
                      inventory.
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                  method:
                    default: Wipe
                    description: '`Wipe`, the default, removes signatures. `Erase`
                      zeroes every block, and reads it back.'
                    enum:
                    - Wipe
                    - Erase
                    type: string
                required:
                - disks
                type: object
            type: object
            x-kubernetes-validations:
            - message: give exactly one of hostNames and hostSelector
              rule: has(self.hostNames) != has(self.hostSelector)
            - message: give exactly one of reboot, hook, reset, wipe, upgrade, logs
                and redirect
              rule: '[has(self.reboot), has(self.hook), has(self.reset), has(self.wipe),
                has(self.upgrade), has(self.logs), has(self.redirect)].filter(set,
                set).size() == 1'
            - message: wipe, logs and redirect drain no Node
              rule: '!(has(self.drain) && self.drain && (has(self.wipe) || has(self.logs)
                || has(self.redirect)))'
            - message: wipe is for one host, in hostNames
              rule: '!has(self.wipe) || (has(self.hostNames) && size(self.hostNames)
                == 1)'
            - message: only suspend can change; make another operation
              rule: 'has(self.reboot) == has(oldSelf.reboot) && has(self.reset) ==
                has(oldSelf.reset) && (has(self.hostNames) ? has(oldSelf.hostNames)
                && self.hostNames == oldSelf.hostNames : !has(oldSelf.hostNames))
                && (has(self.hostSelector) ? has(oldSelf.hostSelector) && self.hostSelector
                == oldSelf.hostSelector : !has(oldSelf.hostSelector)) && (has(self.hook)
                ? has(oldSelf.hook) && self.hook == oldSelf.hook : !has(oldSelf.hook))
                && (has(self.wipe) ? has(oldSelf.wipe) && self.wipe == oldSelf.wipe
                : !has(oldSelf.wipe)) && (has(self.upgrade) ? has(oldSelf.upgrade)
                && self.upgrade == oldSelf.upgrade : !has(oldSelf.upgrade)) && (has(self.logs)
                ? has(oldSelf.logs) && self.logs == oldSelf.logs : !has(oldSelf.logs))
                && (has(self.redirect) ? has(oldSelf.redirect) && self.redirect ==
                oldSelf.redirect : !has(oldSelf.redirect)) && (has(self.drain) ? has(oldSelf.drain)
                && self.drain == oldSelf.drain : !has(oldSelf.drain)) && self.maxUnavailable
                == oldSelf.maxUnavailable && self.maxFailures == oldSelf.maxFailures
                && self.timeoutSeconds == oldSelf.timeoutSeconds'
          status:
            description: How far the operation has come.
            properties:
              conditions:
                description: '`Succeeded`: Unknown while the operation runs, with
                  what it waits for.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, and what to do about it.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The metadata.generation that it was made from.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in CamelCase.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about.
                      maxLength: 316
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failed:
                description: How many have failed.
                format: int64
                type: integer
              hosts:
                description: Up to 64 of the hosts. Those that run come first, then
                  those that have failed or must wait.
                items:
                  properties:
                    message:
                      description: The same for people.
                      type: string
                    name:
                      description: The FerruleHost.
                      type: string
                    phase:
                      description: Where the host stands.
                      enum:
                      - Pending
                      - Running
                      - Suspended
                      - Succeeded
                      - Failed
                      type: string
                    reason:
                      description: What it waits for, or why it has failed.
                      type: string
                    secretName:
                      description: For `logs`, the Secret that has them under the
                        key `logs`.
                      type: string
                  type: object
                maxItems: 64
                type: array
              kind:
                description: The kind of work, such as `reboot`.
                type: string
              observedGeneration:
                description: The generation that this status is about.
                format: int64
                type: integer
              phase:
                description: It is Failed if any host has failed, once nothing runs
                  or will start.
                enum:
                - Pending
                - Running
                - Suspended
                - Succeeded
                - Failed
                type: string
              succeeded:
                description: How many of them are done.
                format: int64
                type: integer
              total:
                description: How many hosts it is for.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
    cluster.x-k8s.io/v1beta2: v1alpha1
  name: ferruleremediations.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ferrule
    kind: FerruleRemediation
    listKind: FerruleRemediationList
    plural: ferruleremediations
    shortNames:
    - frem
    singular: ferruleremediation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.hostName
      name: Host
      type: string
    - jsonPath: .status.tries
      name: Tries
      type: integer
    - jsonPath: .spec.retryLimit
      name: Limit
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Succeeded")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Succeeded")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Reboots the host of an unhealthy Machine and, if that does not
          help, has the Machine replaced. A MachineHealthCheck makes it, and deletes
          it once the Machine is healthy.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: How long to try before the Machine is replaced.
            properties:
              retryLimit:
                default: 1
                description: How many reboots are tried in all, from 1 to 10. The
                  default is 1.
                format: int64
                maximum: 10
                minimum: 1
                type: integer
              timeoutSeconds:
                default: 900
                description: How long each reboot has to make the Machine healthy.
                  The default is 900.
                format: int64
                maximum: 604800
                minimum: 1
                type: integer
            type: object
          status:
            description: How far it has come.
            properties:
              conditions:
                description: '`Succeeded`: Unknown, with what it waits for, or False
                  once the Machine is to be replaced.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, and what to do about it.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The metadata.generation that it was made from.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in CamelCase.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about.
                      maxLength: 316
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              hostName:
                description: The Machine's FerruleHost.
                type: string
              lastUpdated:
                description: When the condition's reason last changed.
                format: date-time
                type: string
              observedGeneration:
                description: The generation that this status is about.
                format: int64
                type: integer
              operationName:
                description: The FerruleOperation of the latest.
                type: string
              tries:
                description: How many reboots have been ordered.
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io/move: ""
  name: ferruleremediationtemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - ferrule
    kind: FerruleRemediationTemplate
    listKind: FerruleRemediationTemplateList
    plural: ferruleremediationtemplates
    shortNames:
    - fremt
    singular: ferruleremediationtemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.template.spec.retryLimit
      name: Limit
      type: integer
    - jsonPath: .spec.template.spec.timeoutSeconds
      name: Timeout
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: What a MachineHealthCheck copies FerruleRemediations from.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The template.
            properties:
              template:
                description: What each FerruleRemediation gets.
                properties:
                  spec:
                    default: {}
                    description: How long to try before the Machine is replaced.
                    properties:
                      retryLimit:
                        default: 1
                        description: How many reboots are tried in all, from 1 to
                          10. The default is 1.
                        format: int64
                        maximum: 10
                        minimum: 1
                        type: integer
                      timeoutSeconds:
                        default: 900
                        description: How long each reboot has to make the Machine
                          healthy. The default is 900.
                        format: int64
                        maximum: 604800
                        minimum: 1
                        type: integer
                    type: object
                type: object
            required:
            - template
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrulereports.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - ferrule
    kind: FerruleReport
    listKind: FerruleReportList
    plural: ferrulereports
    singular: ferrulereport
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.ready
      name: Ready
      type: boolean
    - jsonPath: .status.node.name
      name: Node
      type: string
    - jsonPath: .status.inventory.system.product
      name: Product
      type: string
    - jsonPath: .status.inventory.firmware.version
      name: BIOS
      type: string
    - jsonPath: .status.agentVersion
      name: Agent
      type: string
    - jsonPath: .status.inventory.os.kernel
      name: Kernel
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: What the agent of the FerruleHost of the same name says about
          it. The controller creates it, and the agent writes its status.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          status:
            description: 'What the agent says. It is a claim: the controller checks
              it against the Node before linking.'
            properties:
              addresses:
                description: The host's own addresses, those of the default route's
                  interface first. Pod interfaces, link-local and temporary addresses,
                  and virtual IPs are left out.
                items:
                  properties:
                    address:
                      description: An IPv4 or IPv6 address.
                      maxLength: 128
                      type: string
                    interface:
                      description: The port, bond, bridge or VLAN that has it.
                      maxLength: 128
                      type: string
                    mac:
                      description: That interface's present hardware address.
                      maxLength: 128
                      type: string
                    prefixLength:
                      description: The length of its network's prefix.
                      format: int64
                      type: integer
                    speedMbps:
                      description: That interface's speed, in Mbit/s.
                      format: int64
                      type: integer
                  type: object
                maxItems: 64
                type: array
              agentVersion:
                description: The agent's version.
                maxLength: 128
                type: string
              assignment:
                description: How far the host has come with its assignment.
                properties:
                  adopted:
                    description: Whether the Node was adopted. It is given only while
                      the host has no assignment.
                    type: boolean
                  exitStatus:
                    description: The exit status of the step that failed.
                    format: int64
                    type: integer
                  id:
                    description: The assignment's ID.
                    maxLength: 128
                    type: string
                  message:
                    description: The cause, for people. With Succeeded, a warning.
                    maxLength: 4096
                    type: string
                  output:
                    description: On failure, and only with bootstrap.reportOutput,
                      the last 2 KiB of output, masked.
                    maxLength: 4096
                    type: string
                  reason:
                    description: The cause, in CamelCase.
                    maxLength: 128
                    type: string
                  state:
                    description: Waiting, Preparing, Running, Succeeded, Failed, Releasing,
                      ReleaseFailed or Released.
                    maxLength: 63
                    type: string
                  step:
                    description: The step that runs, or that failed.
                    maxLength: 1024
                    type: string
                type: object
              bootID:
                description: The kernel's boot ID, which the Node's must equal.
                maxLength: 128
                type: string
              capabilities:
                description: What the agent can be asked to do, such as bootstrap
                  and adopt.
                items:
                  maxLength: 63
                  type: string
                maxItems: 32
                type: array
              checks:
                description: The readiness checks.
                items:
                  properties:
                    hardware:
                      description: Whether it feeds the HardwareHealthy condition.
                      type: boolean
                    ignored:
                      description: Whether the host's spec.ignoreChecks names it.
                      type: boolean
                    message:
                      description: What was found.
                      maxLength: 512
                      type: string
                    name:
                      description: The check's name.
                      maxLength: 63
                      type: string
                    remedy:
                      description: What to do about it.
                      maxLength: 256
                      type: string
                    result:
                      description: Only Fail makes the host unready.
                      enum:
                      - Pass
                      - Warn
                      - Fail
                      - Unknown
                      type: string
                  type: object
                maxItems: 64
                type: array
              hardwareHash:
                description: The value of the host's spec.acceptedHardware that would
                  make the present hardware the baseline.
                maxLength: 128
                type: string
              inventory:
                description: What the host is made of. An unknown value is left out.
                properties:
                  addresses:
                    description: The host's own addresses, those of the default route's
                      interface first. Pod interfaces, link-local and temporary addresses,
                      and virtual IPs are left out.
                    items:
                      properties:
                        address:
                          description: An IPv4 or IPv6 address.
                          maxLength: 128
                          type: string
                        interface:
                          description: The port, bond, bridge or VLAN that has it.
                          maxLength: 128
                          type: string
                        mac:
                          description: That interface's present hardware address.
                          maxLength: 128
                          type: string
                        prefixLength:
                          description: The length of its network's prefix.
                          format: int64
                          type: integer
                        speedMbps:
                          description: That interface's speed, in Mbit/s.
                          format: int64
                          type: integer
                      type: object
                    maxItems: 64
                    type: array
                  bmc:
                    description: The management controller, if there is one.
                    properties:
                      address:
                        description: Its IP address, from a hook.
                        maxLength: 128
                        type: string
                      firmware:
                        description: The firmware's version.
                        maxLength: 128
                        type: string
                      interface:
                        description: 'How the host reaches it: KCS, SMIC, BT, SSIF,
                          Redfish or IPMI.'
                        maxLength: 128
                        type: string
                      mac:
                        description: Its MAC address, from a hook.
                        maxLength: 128
                        type: string
                      vendor:
                        description: The maker.
                        maxLength: 128
                        type: string
                    type: object
                  cpu:
                    description: The CPUs that are online.
                    properties:
                      architecture:
                        description: 'As Kubernetes names it: amd64, arm64, ppc64le,
                          s390x or riscv64.'
                        maxLength: 128
                        type: string
                      cores:
                        description: The number of cores in all of them.
                        format: int64
                        type: integer
                      features:
                        description: Notable features, by the kernel's names.
                        items:
                          maxLength: 128
                          type: string
                        maxItems: 64
                        type: array
                      microcode:
                        description: The microcode's revision.
                        maxLength: 128
                        type: string
                      model:
                        description: The model. Several kinds of core are joined with
                          a plus sign.
                        maxLength: 128
                        type: string
                      sockets:
                        description: The number of packages.
                        format: int64
                        type: integer
                      threads:
                        description: The number of logical CPUs.
                        format: int64
                        type: integer
                      vendor:
                        description: The maker.
                        maxLength: 128
                        type: string
                    type: object
                  disks:
                    description: Whole physical disks, local ones first. A multipath
                      disk is one entry.
                    items:
                      properties:
                        contents:
                          description: blank, or what udev has found on it, such as
                            ext4, gpt or ceph_bluestore. Unset if that is not known.
                          maxLength: 128
                          type: string
                        dormant:
                          description: It is in use, but nothing on it or above it
                            is mounted or is swap.
                          type: boolean
                        firmware:
                          description: The firmware's version.
                          maxLength: 128
                          type: string
                        inUse:
                          description: Whether it, or a partition, is mounted, is
                            swap, or belongs to LVM, RAID, ZFS, Ceph or the like.
                          type: boolean
                        label:
                          description: The label of the file system on it.
                          maxLength: 128
                          type: string
                        model:
                          description: The model.
                          maxLength: 128
                          type: string
                        name:
                          description: The kernel's name, which can change at boot.
                          maxLength: 128
                          type: string
                        numaNode:
                          description: The NUMA node that it is attached to.
                          format: int64
                          type: integer
                        path:
                          description: A path that stays the same across boots where
                            udev made one, else /dev/NAME. It needs no quoting in
                            a shell.
                          maxLength: 256
                          pattern: ^/dev/[A-Za-z0-9_.:+@/-]+$
                          type: string
                        paths:
                          description: The number of paths to a multipath disk.
                          format: int64
                          type: integer
                        pciAddress:
                          description: The address of its controller's PCI function.
                          maxLength: 128
                          type: string
                        readOnly:
                          description: Whether the kernel refuses writes to it.
                          type: boolean
                        removable:
                          description: Whether its medium can be taken out.
                          type: boolean
                        rotational:
                          description: Whether the kernel takes it for a spinning
                            disk.
                          type: boolean
                        sectorBytes:
                          description: The logical block size.
                          format: int64
                          type: integer
                        serial:
                          description: The serial number. The namespaces of an NVMe
                            drive share one.
                          maxLength: 128
                          type: string
                        sizeBytes:
                          description: The size.
                          format: int64
                          type: integer
                        transport:
                          description: nvme, nvme-of, sata, sas, raid, fc, iscsi,
                            usb, virtio, mmc or scsi.
                          maxLength: 128
                          type: string
                        vendor:
                          description: The maker.
                          maxLength: 128
                          type: string
                        wwn:
                          description: The worldwide identifier, such as naa.5000c500a1b2c3d4
                            or eui.0025388b91b0f2c1.
                          maxLength: 256
                          type: string
                      type: object
                    maxItems: 256
                    type: array
                  firmware:
                    description: The BIOS, and other firmware.
                    properties:
                      bootMode:
                        description: UEFI or BIOS. Left out where the machine has
                          neither.
                        maxLength: 128
                        type: string
                      components:
                        description: Firmware that the inspect hooks found.
                        items:
                          properties:
                            availableVersion:
                              description: A newer version that could be installed.
                              maxLength: 128
                              type: string
                            device:
                              description: The device that has it, where several have
                                one name.
                              maxLength: 128
                              type: string
                            name:
                              description: What it is.
                              maxLength: 128
                              type: string
                            source:
                              description: The hook that found it.
                              maxLength: 128
                              type: string
                            vendor:
                              description: The maker.
                              maxLength: 128
                              type: string
                            version:
                              description: The version that runs.
                              maxLength: 128
                              type: string
                          type: object
                        maxItems: 128
                        type: array
                      date:
                        description: The BIOS's release date, as YYYY-MM-DD.
                        maxLength: 128
                        type: string
                      secureBoot:
                        description: Whether UEFI Secure Boot is on.
                        type: boolean
                      vendor:
                        description: The BIOS's maker.
                        maxLength: 128
                        type: string
                      version:
                        description: The BIOS's version.
                        maxLength: 128
                        type: string
                    type: object
                  gpus:
                    description: GPUs and other accelerators. A BMC's or hypervisor's
                      display is none.
                    items:
                      properties:
                        deviceID:
                          description: Four hex digits.
                          maxLength: 128
                          type: string
                        driver:
                          description: The kernel's driver.
                          maxLength: 128
                          type: string
                        model:
                          description: The model from that database, else VENDORID:DEVICEID.
                          maxLength: 128
                          type: string
                        numaNode:
                          description: The NUMA node that it is attached to.
                          format: int64
                          type: integer
                        pciAddress:
                          description: The address of its PCI function.
                          maxLength: 128
                          type: string
                        type:
                          description: gpu or accelerator.
                          maxLength: 128
                          type: string
                        vendor:
                          description: The maker, from udev's hardware database.
                          maxLength: 128
                          type: string
                        vendorID:
                          description: Four hex digits.
                          maxLength: 128
                          type: string
                      type: object
                    maxItems: 64
                    type: array
                  memory:
                    description: Main memory.
                    properties:
                      errors:
                        description: 'EDAC''s counts since boot, as of the latest
                          other change: a count that moves causes no write.'
                        properties:
                          correctable:
                            description: Errors that were corrected.
                            format: int64
                            type: integer
                          uncorrectable:
                            description: Errors that were not.
                            format: int64
                            type: integer
                        type: object
                      hugePages:
                        description: Huge pages that are reserved.
                        items:
                          properties:
                            count:
                              description: The number of pages.
                              format: int64
                              type: integer
                            sizeBytes:
                              description: The size of a page.
                              format: int64
                              type: integer
                          type: object
                        maxItems: 16
                        type: array
                      installedBytes:
                        description: The sum of the modules, less persistent ones.
                        format: int64
                        type: integer
                      modules:
                        description: The modules that are fitted.
                        items:
                          properties:
                            bank:
                              description: The bank's label.
                              maxLength: 128
                              type: string
                            locator:
                              description: The slot's label. It need not be unique.
                              maxLength: 128
                              type: string
                            partNumber:
                              description: The maker's part number.
                              maxLength: 128
                              type: string
                            serial:
                              description: The serial number.
                              maxLength: 128
                              type: string
                            sizeBytes:
                              description: The size.
                              format: int64
                              type: integer
                            speedMTs:
                              description: The configured speed, else the rated one,
                                in MT/s.
                              format: int64
                              type: integer
                            type:
                              description: Such as DDR4.
                              maxLength: 128
                              type: string
                            vendor:
                              description: The maker.
                              maxLength: 128
                              type: string
                          type: object
                        maxItems: 256
                        type: array
                      persistentBytes:
                        description: The sum of the pmem block devices.
                        format: int64
                        type: integer
                      slots:
                        description: The number of slots, full or empty.
                        format: int64
                        type: integer
                      totalBytes:
                        description: What the kernel can use.
                        format: int64
                        type: integer
                    type: object
                  nics:
                    description: Physical network ports. Virtual functions are counted
                      under their port, and a BMC's USB link is left out.
                    items:
                      properties:
                        bond:
                          description: The bond that it belongs to.
                          maxLength: 128
                          type: string
                        carrier:
                          description: Whether it has a link. Left out while the interface
                            is switched off.
                          type: boolean
                        driver:
                          description: The kernel's driver.
                          maxLength: 128
                          type: string
                        mac:
                          description: The permanent hardware address, of up to 32
                            bytes. Left out where it is random.
                          maxLength: 128
                          type: string
                        model:
                          description: The model, from udev's hardware database.
                          maxLength: 128
                          type: string
                        mtu:
                          description: The MTU.
                          format: int64
                          type: integer
                        name:
                          description: The interface's name.
                          maxLength: 128
                          type: string
                        neighbor:
                          description: The other end of its cable, from an `inspect`
                            hook. LLDP is not authenticated.
                          properties:
                            chassis:
                              description: The switch's ID, often a MAC address.
                              maxLength: 128
                              type: string
                            port:
                              description: The switch port's ID.
                              maxLength: 128
                              type: string
                            systemName:
                              description: The switch's name.
                              maxLength: 128
                              type: string
                          type: object
                        numaNode:
                          description: The NUMA node that it is attached to.
                          format: int64
                          type: integer
                        pciAddress:
                          description: The address of its PCI function.
                          maxLength: 128
                          type: string
                        speedMbps:
                          description: The link's speed, in Mbit/s.
                          format: int64
                          type: integer
                        sriov:
                          description: SR-IOV, where the port has it.
                          properties:
                            maxVFs:
                              description: The most that it can have.
                              format: int64
                              type: integer
                            vfs:
                              description: The virtual functions that are enabled.
                              format: int64
                              type: integer
                          type: object
                        type:
                          description: ethernet, infiniband, wireless or other.
                          maxLength: 128
                          type: string
                      type: object
                    maxItems: 128
                    type: array
                  numa:
                    description: NUMA nodes, also those without CPUs.
                    items:
                      properties:
                        cpus:
                          description: Its logical CPUs, such as 0-15,32-47.
                          maxLength: 1024
                          type: string
                        id:
                          description: The kernel's number for it.
                          format: int64
                          type: integer
                        memoryBytes:
                          description: The memory that the kernel can use on it.
                          format: int64
                          type: integer
                      type: object
                    maxItems: 128
                    type: array
                  os:
                    description: The operating system.
                    properties:
                      containerRuntime:
                        description: The container runtime that is installed.
                        properties:
                          name:
                            description: containerd, crio or dockerd.
                            maxLength: 128
                            type: string
                          version:
                            description: Its version.
                            maxLength: 128
                            type: string
                        type: object
                      hostname:
                        description: The host name.
                        maxLength: 128
                        type: string
                      id:
                        description: ID in os-release.
                        maxLength: 128
                        type: string
                      kernel:
                        description: The kernel's release.
                        maxLength: 128
                        type: string
                      kubelet:
                        description: The kubelet that is installed.
                        properties:
                          name:
                            description: kubelet, k3s, rke2 or k0s.
                            maxLength: 128
                            type: string
                          version:
                            description: Its version.
                            maxLength: 128
                            type: string
                        type: object
                      name:
                        description: PRETTY_NAME in os-release.
                        maxLength: 128
                        type: string
                      version:
                        description: VERSION_ID in os-release.
                        maxLength: 128
                        type: string
                    type: object
                  pci:
                    description: PCI functions. Virtual functions are the first to
                      be cut.
                    items:
                      properties:
                        address:
                          description: Such as 0000:3b:00.0.
                          maxLength: 128
                          type: string
                        class:
                          description: Class, subclass and interface, as six hex digits.
                          maxLength: 128
                          type: string
                        deviceID:
                          description: Four hex digits.
                          maxLength: 128
                          type: string
                        driver:
                          description: The kernel's driver.
                          maxLength: 128
                          type: string
                        numaNode:
                          description: The NUMA node that it is attached to.
                          format: int64
                          type: integer
                        vendorID:
                          description: Four hex digits.
                          maxLength: 128
                          type: string
                        virtualFunction:
                          description: Whether it is an SR-IOV virtual function.
                          type: boolean
                      type: object
                    maxItems: 512
                    type: array
                  system:
                    description: The machine, as its firmware names it. Vendors' placeholders
                      are left out.
                    properties:
                      board:
                        description: The mainboard.
                        properties:
                          product:
                            description: The model.
                            maxLength: 128
                            type: string
                          serial:
                            description: The serial number.
                            maxLength: 128
                            type: string
                          vendor:
                            description: The maker.
                            maxLength: 128
                            type: string
                        type: object
                      chassis:
                        description: The enclosure.
                        properties:
                          assetTag:
                            description: The owner's asset tag.
                            maxLength: 128
                            type: string
                          serial:
                            description: The serial number.
                            maxLength: 128
                            type: string
                          type:
                            description: Its kind, such as Rack Mount or Blade.
                            maxLength: 128
                            type: string
                        type: object
                      product:
                        description: The model.
                        maxLength: 128
                        type: string
                      serial:
                        description: The serial number.
                        maxLength: 128
                        type: string
                      sku:
                        description: The maker's stock number.
                        maxLength: 128
                        type: string
                      uuid:
                        description: The SMBIOS UUID, in lower case. It need not be
                          unique.
                        maxLength: 128
                        type: string
                      vendor:
                        description: The maker.
                        maxLength: 128
                        type: string
                      virtualization:
                        description: The hypervisor, such as kvm, vmware, microsoft,
                          xen, amazon, google or other. Left out on bare metal.
                        maxLength: 128
                        type: string
                    type: object
                  totals:
                    description: What the host has, whether or not the lists hold
                      it all.
                    properties:
                      addresses:
                        description: Addresses.
                        format: int64
                        type: integer
                      components:
                        description: Firmware components.
                        format: int64
                        type: integer
                      diskBytes:
                        description: The sum of the disks' sizes.
                        format: int64
                        type: integer
                      disks:
                        description: Disks.
                        format: int64
                        type: integer
                      gpus:
                        description: GPUs and accelerators.
                        format: int64
                        type: integer
                      memoryModules:
                        description: Memory modules.
                        format: int64
                        type: integer
                      nics:
                        description: Network ports.
                        format: int64
                        type: integer
                      numa:
                        description: NUMA nodes.
                        format: int64
                        type: integer
                      pci:
                        description: PCI functions.
                        format: int64
                        type: integer
                    type: object
                  tpm:
                    description: The TPM, if there is one.
                    properties:
                      version:
                        description: 1.2 or 2.0.
                        maxLength: 128
                        type: string
                    type: object
                  truncated:
                    description: The lists that were cut, by their names in totals.
                    items:
                      maxLength: 128
                      type: string
                    maxItems: 16
                    type: array
                type: object
              machineID:
                description: The content of /etc/machine-id. It need not be unique,
                  and nothing is matched by it.
                maxLength: 128
                type: string
              node:
                description: The Node that this host is, or would be.
                properties:
                  joined:
                    description: Whether the host carries a kubelet's credential.
                    type: boolean
                  name:
                    description: The Node's name.
                    maxLength: 253
                    type: string
                  source:
                    description: 'Where the name comes from: Configuration, KubeletCertificate,
                      KubeletFlag or Hostname.'
                    maxLength: 128
                    type: string
                type: object
              profiles:
                description: The FerruleHostProfiles that the host has, or is to have.
                items:
                  properties:
                    message:
                      description: Why, or what the ordered version waits for.
                      maxLength: 1024
                      type: string
                    name:
                      description: The profile.
                      maxLength: 253
                      type: string
                    refusedVersion:
                      description: A version that was refused.
                      maxLength: 64
                      type: string
                    version:
                      description: The version that is in force.
                      maxLength: 64
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
              ready:
                description: Whether no check fails, leaving aside those that are
                  ignored.
                type: boolean
              redirect:
                description: Where a redirect sends the agent. It is here until the
                  agent has switched.
                properties:
                  message:
                    description: The same for people.
                    maxLength: 2048
                    type: string
                  namespace:
                    description: The next namespace.
                    maxLength: 63
                    type: string
                  reason:
                    description: What the agent waits for there.
                    maxLength: 63
                    type: string
                  server:
                    description: The next API server.
                    maxLength: 512
                    type: string
                type: object
              work:
                description: How far the host has come with each order in its FerruleHost's
                  status.work.
                items:
                  properties:
                    adopted:
                      description: Whether the Node was adopted. It is given only
                        while the host has no assignment.
                      type: boolean
                    exitStatus:
                      description: The exit status of the step that failed.
                      format: int64
                      type: integer
                    id:
                      description: The order's ID.
                      maxLength: 128
                      type: string
                    message:
                      description: The cause, for people. With Succeeded, a warning.
                      maxLength: 4096
                      type: string
                    output:
                      description: On failure, and only with bootstrap.reportOutput,
                        the last 2 KiB of output.
                      maxLength: 4096
                      type: string
                    reason:
                      description: The cause, in CamelCase.
                      maxLength: 128
                      type: string
                    state:
                      description: Waiting, Preparing, Running, Succeeded or Failed.
                      maxLength: 63
                      type: string
                    step:
                      description: The step that runs, or that failed.
                      maxLength: 1024
                      type: string
                  type: object
                maxItems: 2
                type: array
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-controller
  namespace: ferrule-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-controller
rules:
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferrulehosts
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferrulehosts/status
  verbs:
  - patch
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferrulereports
  verbs:
  - get
  - list
  - watch
  - create
  - delete
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferrulereports/status
  verbs:
  - get
  - patch
  - update
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - update
  - delete
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - roles
  - rolebindings
  verbs:
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferrulehosts
  verbs:
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - serviceaccounts
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - certificates.k8s.io
  resources:
  - certificatesigningrequests
  verbs:
  - list
  - watch
- apiGroups:
  - certificates.k8s.io
  resources:
  - certificatesigningrequests/approval
  verbs:
  - patch
- apiGroups:
  - certificates.k8s.io
  resourceNames:
  - kubernetes.io/kube-apiserver-client
  resources:
  - signers
  verbs:
  - approve
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - list
  - watch
  - patch
- apiGroups:
  - ""
  resources:
  - nodes/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - patch
  - delete
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferruleoperations
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferruleoperations/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods/eviction
  verbs:
  - create
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferrulehostprofiles
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferruleremediations
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferrulehostprofiles/status
  - ferruleremediations/status
  verbs:
  - patch
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferruleoperations
  verbs:
  - create
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - machines/status
  verbs:
  - patch
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferrulemachines
  verbs:
  - list
  - watch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - machines
  verbs:
  - list
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - list
  - watch
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferrulemachines
  verbs:
  - get
  - patch
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferruleclusters
  - ferrulemachinetemplates
  verbs:
  - list
  - watch
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - ferrulemachines/status
  - ferruleclusters/status
  - ferrulemachinetemplates/status
  verbs:
  - patch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - machines
  verbs:
  - get
  - patch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusters
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - machinedeployments
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-enrollment
rules:
- apiGroups:
  - certificates.k8s.io
  resources:
  - certificatesigningrequests
  verbs:
  - create
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-renewal
rules:
- apiGroups:
  - certificates.k8s.io
  resources:
  - certificatesigningrequests
  verbs:
  - create
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ferrule-controller
subjects:
- kind: ServiceAccount
  name: ferrule-controller
  namespace: ferrule-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-renewal
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ferrule-renewal
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: ferrule:hosts
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: ferrule-controller
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-controller
  namespace: ferrule-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: ferrule-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: ferrule-controller
    spec:
      containers:
      - args:
        - --leader-elect
        - --health-addr=:9440
        - --metrics-addr=:8080
        - --extension-addr=:9443
        image: ${FERRULE_IMAGE}
        livenessProbe:
          httpGet:
            path: /healthz
            port: health
          timeoutSeconds: 5
        name: manager
        ports:
        - containerPort: 9440
          name: health
        - containerPort: 8080
          name: metrics
        - containerPort: 9443
          name: extension
        readinessProbe:
          httpGet:
            path: /readyz
            port: health
          timeoutSeconds: 5
        resources:
          limits:
            cpu: "1"
            memory: 512Mi
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: ferrule-controller
      tolerations:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-heartbeats
spec:
  distinguisherMethod:
    type: ByUser
  matchingPrecedence: 1000
  priorityLevelConfiguration:
    name: ferrule-heartbeats
  rules:
  - resourceRules:
    - apiGroups:
      - coordination.k8s.io
      namespaces:
      - '*'
      resources:
      - leases
      verbs:
      - patch
    subjects:
    - group:
        name: ferrule:hosts
      kind: Group
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-hosts
spec:
  distinguisherMethod:
    type: ByUser
  matchingPrecedence: 1001
  priorityLevelConfiguration:
    name: ferrule-hosts
  rules:
  - nonResourceRules:
    - nonResourceURLs:
      - '*'
      verbs:
      - '*'
    resourceRules:
    - apiGroups:
      - '*'
      clusterScope: true
      namespaces:
      - '*'
      resources:
      - '*'
      verbs:
      - '*'
    subjects:
    - group:
        name: ferrule:hosts
      kind: Group
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-leader-election
spec:
  distinguisherMethod:
    type: ByUser
  matchingPrecedence: 1000
  priorityLevelConfiguration:
    name: leader-election
  rules:
  - resourceRules:
    - apiGroups:
      - coordination.k8s.io
      namespaces:
      - ferrule-system
      resources:
      - leases
      verbs:
      - get
      - create
      - patch
    subjects:
    - kind: ServiceAccount
      serviceAccount:
        name: ferrule-controller
        namespace: ferrule-system
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-heartbeats
spec:
  limited:
    lendablePercent: 50
    limitResponse:
      queuing:
        handSize: 4
        queueLengthLimit: 50
        queues: 64
      type: Queue
    nominalConcurrencyShares: 20
  type: Limited
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  labels:
    app.kubernetes.io/part-of: ferrule
    cluster.x-k8s.io/provider: infrastructure-ferrule
  name: ferrule-hosts
spec:
  limited:
    lendablePercent: 50
    limitResponse:
      queuing:
        handSize: 4
        queueLengthLimit: 50
        queues: 64
      type: Queue
    nominalConcurrencyShares: 10
  type: Limited
