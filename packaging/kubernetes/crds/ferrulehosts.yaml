apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ferrulehosts.infrastructure.cluster.x-k8s.io
  labels:
    # A host has no owner, so `clusterctl move` must be told to carry it.
    clusterctl.cluster.x-k8s.io/move: ""
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: FerruleHost
    listKind: FerruleHostList
    plural: ferrulehosts
    singular: ferrulehost
    shortNames: [fh]
    categories: [cluster-api, ferrule]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Node, type: string, jsonPath: .status.nodeRef.name}
        - {name: Machine, type: string, jsonPath: .spec.assignment.machine}
        - {name: Product, type: string, jsonPath: .status.summary.product}
        - {name: Cores, type: integer, jsonPath: .status.summary.cores}
        - {name: Memory, type: string, jsonPath: .status.summary.memory}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Operation, type: string, priority: 1, jsonPath: '.metadata.annotations.ferrule\.infrastructure\.cluster\.x-k8s\.io/operation'}
        - {name: Reserved, type: string, priority: 1, jsonPath: .spec.reservation.group}
        - {name: Pool, type: string, priority: 1, jsonPath: .spec.pool}
        - {name: Disks, type: integer, priority: 1, jsonPath: .status.summary.disks}
        - {name: GPUs, type: integer, priority: 1, jsonPath: .status.summary.gpus}
        - {name: Address, type: string, priority: 1, jsonPath: .status.summary.address}
        - {name: Serial, type: string, priority: 1, jsonPath: .status.summary.serial}
        - {name: Key, type: string, priority: 1, jsonPath: .status.enrollment.fingerprint}
        - {name: Agent, type: string, priority: 1, jsonPath: .status.summary.agentVersion}
      schema:
        openAPIV3Schema:
          description: One server that runs ferrule-agent. What its agent says is in the FerruleReport of the same name.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata:
              type: object
              properties:
                # Its Lease, Role and RoleBinding are named ferrule-host-NAME, in at most 253 characters.
                name: {type: string, maxLength: 240}
            spec:
              description: What operators decide about the host, and its assignment to a machine.
              type: object
              # Without the default, removing the whole spec would get past the rule below.
              default: {}
              x-kubernetes-validations:
                - rule: "!has(oldSelf.assignment) || has(self.assignment) || has(oldSelf.assignment.release)"
                  message: an assignment can be removed only once it has release (see `ferrulectl release`)
              properties:
                user:
                  description: >-
                    The Kubernetes user that this host's agent logs in as. Setting it approves the host, and clearing it
                    revokes the host's access.
                  type: string
                  maxLength: 253
                expect:
                  description: >-
                    For a host that is declared ahead: serial, mac or both. The first key whose hardware matches is
                    approved.
                  type: object
                  minProperties: 1
                  properties:
                    serial:
                      description: The system's serial number.
                      type: string
                      minLength: 1
                      maxLength: 128
                    mac:
                      description: The permanent address of one of its physical ports.
                      type: string
                      maxLength: 95
                      pattern: ^[0-9a-fA-F]{2}([:-][0-9a-fA-F]{2})+$
                maintenance:
                  description: >-
                    If true, the host is never claimed, its hardware faults are not passed on to its Node or machine,
                    and no MachineHealthCheck replaces its Machine.
                  type: boolean
                ignoreChecks:
                  description: The names of checks whose failure does not make this host unready.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: set
                  items: {type: string, minLength: 1, maxLength: 128}
                acceptedHardware:
                  description: >-
                    The hash of an inventory that is to be the new baseline for hardware-drift. `ferrulectl accept`
                    copies it from the report's hardwareHash.
                  type: string
                  maxLength: 128
                pool:
                  description: If set, only a FerruleMachine with the same spec.pool gets this host.
                  type: string
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                reservation:
                  description: >-
                    Holds the host for the next machine of a group. The controller writes it with the release, and
                    `ferrulectl release` ends it.
                  type: object
                  required: [group]
                  properties:
                    group:
                      <<: &group
                        type: string
                        maxLength: 320
                        pattern: ^[^/]+/[^/]+$
                      description: As in an assignment.
                    controlPlane: {description: Whether the group is a control plane., type: boolean}
                    lastResort: {description: "Its Machine was remediated, so other hosts are tried first.", type: boolean}
                    until: {description: When it ends. Set while the group has no use for the host., type: string, format: date-time}
                keptDisks:
                  description: Disks that only their group gets again. The controller writes them with the release.
                  type: array
                  maxItems: 256
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required: [name, group]
                    properties:
                      name: {description: The name in the FerruleMachine., type: string, maxLength: 63}
                      group:
                        <<: *group
                        description: As in an assignment.
                      path: {description: A stable path of the device., type: string, maxLength: 512}
                      serial: {description: Its serial number., type: string, maxLength: 128}
                      wwn: {description: Its World Wide Name., type: string, maxLength: 256}
                      until: {description: When the record ends. Set while its Cluster is missing., type: string, format: date-time}
                assignment:
                  description: >-
                    The machine that holds this host, with every choice resolved. The controller writes it. It can
                    change in two ways only: bootstrap is removed, and release is added.
                  type: object
                  required: [id, providerID]
                  x-kubernetes-validations:
                    # CEL cannot say "all fields but two", so tests/e2e/test_crds.py fails on a field that is not here.
                    # Spelt out, because the API server prices `self.?field` beyond its budget.
                    - rule: >-
                        self.id == oldSelf.id && self.providerID == oldSelf.providerID &&
                        (has(self.machine) ? has(oldSelf.machine) && self.machine == oldSelf.machine : !has(oldSelf.machine)) &&
                        (has(self.cluster) ? has(oldSelf.cluster) && self.cluster == oldSelf.cluster : !has(oldSelf.cluster)) &&
                        (has(self.user) ? has(oldSelf.user) && self.user == oldSelf.user : !has(oldSelf.user)) &&
                        (has(self.version) ? has(oldSelf.version) && self.version == oldSelf.version : !has(oldSelf.version)) &&
                        (has(self.group) ? has(oldSelf.group) && self.group == oldSelf.group : !has(oldSelf.group)) &&
                        (has(self.claimTime) ? has(oldSelf.claimTime) && self.claimTime == oldSelf.claimTime : !has(oldSelf.claimTime)) &&
                        (has(self.controlPlane) ? has(oldSelf.controlPlane) && self.controlPlane == oldSelf.controlPlane : !has(oldSelf.controlPlane)) &&
                        (has(self.adopt) ? has(oldSelf.adopt) && self.adopt == oldSelf.adopt : !has(oldSelf.adopt)) &&
                        (has(self.ports) ? has(oldSelf.ports) && self.ports == oldSelf.ports : !has(oldSelf.ports)) &&
                        (has(self.labels) ? has(oldSelf.labels) && self.labels == oldSelf.labels : !has(oldSelf.labels)) &&
                        (has(self.disks) ? has(oldSelf.disks) && self.disks == oldSelf.disks : !has(oldSelf.disks))
                      message: an assignment cannot be changed or replaced; release the host first
                    - rule: has(self.release) || (has(self.machine) && has(self.cluster))
                      message: only an assignment that is being released can lack machine or cluster
                    - rule: "!has(self.bootstrap) || (has(oldSelf.bootstrap) && self.bootstrap == oldSelf.bootstrap)"
                      message: bootstrap can only be removed
                    - rule: "!has(oldSelf.release) || (has(self.release) && self.release == oldSelf.release)"
                      message: a release cannot be changed or taken back
                  properties:
                    id:
                      description: Random. It keys the host's record of having run the bootstrap.
                      type: string
                      maxLength: 64
                      pattern: ^[0-9A-Za-z][-0-9A-Za-z]*$
                    machine:
                      description: The name of the FerruleMachine.
                      type: string
                      minLength: 1
                      maxLength: 253
                    cluster:
                      description: The name of the Cluster. The Node is looked for through the Secret CLUSTER-kubeconfig.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    user:
                      description: The host's spec.user at the claim. No other user gets the bootstrap data.
                      type: string
                      maxLength: 253
                    providerID:
                      description: What an empty spec.providerID of the Node is set to.
                      type: string
                      minLength: 1
                      maxLength: 512
                    version:
                      description: The Kubernetes version that the Machine asks for.
                      type: string
                      maxLength: 256
                    group:
                      description: CLUSTER/NAME, by the Machine's MachineDeployment or control plane, or else its own name.
                      type: string
                      maxLength: 320
                    claimTime:
                      description: When the host was claimed. A bootstrap never links a Node that is older.
                      type: string
                      format: date-time
                    controlPlane:
                      description: Whether the Machine is of a control plane, whose default cleanup is Reboot.
                      type: boolean
                    adopt:
                      description: If true, the Node was running already, and there never was a bootstrap.
                      type: boolean
                    ports:
                      description: The chosen network ports. They are never configured.
                      type: array
                      maxItems: 32
                      x-kubernetes-list-type: atomic
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: {description: The name in the FerruleMachine., type: string, maxLength: 63}
                          interface: {description: The interface on the host., type: string, maxLength: 128}
                          mac: {description: Its hardware address., type: string, maxLength: 128}
                          address: {description: Its IP address., type: string, maxLength: 128}
                          prefixLength: {description: The length of its network's prefix., type: integer, minimum: 0, maximum: 128}
                    disks:
                      description: The chosen whole disks. The agent checks each against its device before bootstrap.
                      type: array
                      maxItems: 64
                      x-kubernetes-list-type: atomic
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: {description: The name in the FerruleMachine., type: string, maxLength: 63}
                          path: {description: A stable path of the device., type: string, maxLength: 512}
                          sizeBytes: {description: Its size., type: integer, format: int64, minimum: 0}
                          serial: {description: Its serial number., type: string, maxLength: 128}
                          wwn: {description: Its World Wide Name., type: string, maxLength: 256}
                          contents: {description: What was on it when it was chosen., type: string, maxLength: 128}
                          onRelease: {description: What the release does to it., type: string, enum: [Keep, Wipe, Erase]}
                          kept: {description: It comes from an earlier machine of the group., type: boolean}
                    labels:
                      description: The host's labels at the claim, for bootstrap data.
                      type: object
                      maxProperties: 256
                      additionalProperties: {type: string, maxLength: 63}
                    bootstrap:
                      description: The order to bootstrap. It is removed, for good, when bootstrap has ended.
                      type: object
                      required: [secretName]
                      properties:
                        secretName:
                          description: The Secret that holds the data, under the key "value".
                          type: string
                          minLength: 1
                          maxLength: 253
                        kubernetes:
                          description: The FerruleMachine's spec.kubernetes.
                          type: object
                          properties:
                            install: {description: How Kubernetes is installed., type: string, enum: [Auto, Packages, Download, Never]}
                            url: {description: Their mirror., type: string, maxLength: 1024}
                        timeoutSeconds:
                          description: How long the bootstrap may take.
                          type: integer
                          format: int32
                          minimum: 1
                    release:
                      description: The order to release the host. It is added for good.
                      type: object
                      required: [cleanup]
                      properties:
                        cleanup:
                          description: >-
                            Reset undoes the bootstrap, and reboots if nothing less makes the host clean; Reboot always
                            reboots; None leaves the host and its Node as they are. GiveUp, from
                            `ferrulectl release --force`, drops the assignment without the host's answer, and the host
                            is not ready until it has been released again.
                          type: string
                          enum: [Reset, Reboot, None, GiveUp]
                        keepNode:
                          description: If true, the Node is not deleted, because its whole cluster is going.
                          type: boolean
                        sparedDisks:
                          description: The disks, by name, that are kept despite onRelease, because the machine's spec has changed.
                          type: array
                          maxItems: 64
                          x-kubernetes-list-type: atomic
                          items: {type: string, maxLength: 63}
            status:
              description: The observed state. If it is lost, all but lastFailure is rebuilt.
              type: object
              properties:
                assignmentID:
                  description: The id of the assignment that this status is about. Absent for a free host.
                  type: string
                  maxLength: 64
                phase:
                  description: >-
                    Pending, NotReady, Available, Reserved, Maintenance, InUse, Provisioning, Provisioned, Failed,
                    Releasing or Quarantined. Only an Available or Reserved host is picked for bootstrap.
                  type: string
                  maxLength: 64
                lastUpdated:
                  description: When the phase last changed.
                  type: string
                  format: date-time
                observedGeneration:
                  description: The metadata.generation that this status was made from.
                  type: integer
                  format: int64
                initialization:
                  description: The host's initialization.
                  type: object
                  properties:
                    provisioned:
                      description: >-
                        Turns true with the phase Provisioned, and stays so until the host is released or has left its
                        cluster.
                      type: boolean
                nodeRef:
                  description: The Node that is verified to run on this host.
                  type: object
                  properties:
                    name: {description: The Node's name., type: string, maxLength: 253}
                providerID:
                  description: The linked Node's spec.providerID.
                  type: string
                lastFailure:
                  description: The latest failed bootstrap. It is kept after the release, after which it cannot be rebuilt.
                  type: object
                  properties:
                    assignmentID: {description: The assignment's id., type: string}
                    machine: {description: The FerruleMachine., type: string}
                    time: {description: When the controller learned of it., type: string, format: date-time}
                    reason: {description: "The cause, in CamelCase.", type: string}
                    message: {description: "A human-readable message.", type: string}
                    step: {description: The step that failed., type: string}
                    exitStatus: {description: That step's exit status., type: integer, format: int64}
                    output: {description: "Only with bootstrap.reportOutput: the end of its output.", type: string}
                    logSecretName: {description: The Secret that the host sends the end of its log to., type: string}
                    group: {description: The assignment's group., type: string}
                    count: {description: How often in a row that group has failed on this host., type: integer, format: int64}
                drain:
                  description: Only in maintenance, and with the annotation `P/drain`.
                  type: object
                  properties:
                    done: {description: Whether the Node is cordoned and empty., type: boolean}
                    message: {description: What is still awaited., type: string}
                work:
                  description: >-
                    What FerruleOperations have ordered of the host. It is in the status, so that the right to edit a
                    host is not enough to order any. The FerruleReport's status.work has the results.
                  type: array
                  maxItems: 2
                  items:
                    type: object
                    required: [id, kind]
                    properties:
                      id:
                        description: The host does the work of one ID at most once.
                        type: string
                        maxLength: 64
                        pattern: ^[0-9A-Za-z][-0-9A-Za-z]*$
                      kind: {description: One of the agent's capabilities; for example reboot., type: string, maxLength: 63}
                      hold: {description: The agent only says whether it could start., type: boolean}
                      timeoutSeconds: {description: The time limit on the host., type: integer, format: int64}
                      secretName: {description: "The Secret that the host writes its logs to, or reads a kubeconfig from.", type: string}
                      hook:
                        description: Runs `operation.d/NAME` on the host.
                        type: object
                        required: [name]
                        properties:
                          name: {description: The hook's file name., type: string, maxLength: 63, pattern: '^[0-9A-Za-z][-_.0-9A-Za-z]*$'}
                          parameters:
                            description: What the hook reads on its standard input. They never pass through a shell.
                            type: object
                            maxProperties: 32
                            additionalProperties: {type: string, maxLength: 4096}
                      upgrade:
                        description: Upgrades the Node with kubeadm.
                        type: object
                        required: [version]
                        properties:
                          version: {description: Such as v1.35.0., type: string, maxLength: 64, pattern: '^v[0-9]+\.[0-9]+\.[0-9]+$'}
                          patchesDirectory: {description: As in the KubeadmConfig., type: string, maxLength: 512}
                          ignorePreflightErrors:
                            description: As in the KubeadmConfig.
                            type: array
                            maxItems: 50
                            x-kubernetes-list-type: atomic
                            items: {type: string, maxLength: 512}
                      kubernetes:
                        description: The FerruleMachine's spec.kubernetes.
                        type: object
                        properties:
                          install: {description: How Kubernetes is installed., type: string, enum: [Auto, Packages, Download, Never]}
                          url: {description: Their mirror., type: string, maxLength: 1024}
                      wipe:
                        description: Makes disks of one free host blank. Nothing is written if one of them is in use.
                        type: object
                        required: [disks]
                        properties:
                          disks:
                            description: The serial number or WWN of each, as in the host's inventory.
                            type: array
                            minItems: 1
                            maxItems: 256
                            x-kubernetes-list-type: atomic
                            items: {type: string, minLength: 1, maxLength: 256}
                          method:
                            description: "`Wipe` removes signatures. `Erase` zeroes every block, and reads it back."
                            type: string
                            enum: [Wipe, Erase]
                      logs:
                        description: Reads the end of the host's journal, at most 512 KiB, into a Secret that goes after 5 minutes.
                        type: object
                        properties:
                          units:
                            description: Only these systemd units' entries.
                            type: array
                            maxItems: 16
                            items: {type: string, maxLength: 255, pattern: '^[0-9A-Za-z][-_.:@0-9A-Za-z]*$'}
                          sinceSeconds: {description: Only entries that are no older., type: integer, format: int64, minimum: 1, maximum: 315360000}
                          kernel: {description: Only the kernel's messages., type: boolean}
                          bootstrap: {description: The log of the latest bootstrap or release instead., type: boolean}
                          operation: {description: "The log of the latest hook, reset or wipe instead.", type: boolean}
                profiles:
                  description: The FerruleHostProfiles that select the host, in name order. It may read these and no others.
                  type: array
                  maxItems: 32
                  items:
                    type: object
                    required: [name, version]
                    properties:
                      name: {description: The profile., type: string, maxLength: 253}
                      version: {description: A hash of its settings and hooks., type: string, maxLength: 64}
                enrollment:
                  description: A key that waits for approval, and what it says about its hardware.
                  type: object
                  properties:
                    user: {description: What to copy to spec.user to approve it., type: string, maxLength: 253}
                    fingerprint:
                      description: The key's short fingerprint, which `ferrulectl status` shows on the host.
                      type: string
                      maxLength: 64
                    vendor: {description: The system's vendor., type: string, maxLength: 128}
                    product: {description: The system's model., type: string, maxLength: 128}
                    serial: {description: The system's serial number., type: string, maxLength: 128}
                    withoutToken:
                      description: It asks with the certificate that it once had. `ferrulectl approve` takes it by name only.
                      type: boolean
                    macs:
                      description: The permanent addresses of its physical ports.
                      type: array
                      maxItems: 64
                      x-kubernetes-list-type: atomic
                      items: {type: string, maxLength: 128}
                duplicate:
                  description: Another server with this host name, whose enrollment was denied in the last 15 minutes.
                  type: object
                  properties:
                    user: {description: The user of its key., type: string, maxLength: 253}
                    product: {description: The system's model., type: string, maxLength: 128}
                    serial: {description: The system's serial number., type: string, maxLength: 128}
                    lastDenied: {description: When it last asked., type: string, format: date-time}
                summary:
                  description: A few facts from the report, for printer columns.
                  type: object
                  properties:
                    vendor: {description: The system's vendor., type: string}
                    product: {description: The system's model., type: string}
                    serial: {description: The system's serial number., type: string}
                    architecture: {description: "As Kubernetes names it, such as amd64.", type: string}
                    cores: {description: Physical cores that are online., type: integer, format: int64}
                    memory: {description: "memoryBytes, human-readable.", type: string}
                    memoryBytes:
                      description: Installed memory, where the firmware tells it; else what the kernel can use.
                      type: integer
                      format: int64
                    disks: {description: Whole physical disks., type: integer, format: int64}
                    nics: {description: Physical network ports., type: integer, format: int64}
                    gpus: {description: GPUs and accelerators., type: integer, format: int64}
                    address: {description: The first of the host's addresses., type: string}
                    agentVersion: {description: The version of its agent., type: string}
                conditions:
                  description: >-
                    Ready, Approved, Connected, ChecksPassed, HardwareHealthy and NodeLinked; while the host is
                    assigned, also Bootstrapped, MachinePresent, KubeletVersionMatches and Released; with profiles,
                    ProfilesApplied.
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
                      observedGeneration:
                        description: The metadata.generation that it was made from.
                        type: integer
                        format: int64
