apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ferruleoperations.infrastructure.cluster.x-k8s.io
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: FerruleOperation
    listKind: FerruleOperationList
    plural: ferruleoperations
    singular: ferruleoperation
    shortNames: [fo]
    categories: [cluster-api, ferrule]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Kind, type: string, jsonPath: .status.kind}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Total, type: integer, jsonPath: .status.total}
        - {name: Succeeded, type: integer, jsonPath: .status.succeeded}
        - {name: Failed, type: integer, jsonPath: .status.failed}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Succeeded")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Succeeded")].message'}
      schema:
        openAPIV3Schema:
          description: One kind of work, done at most once on each of some hosts of this namespace.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: What to do, and where. Only `suspend` can change.
              type: object
              x-kubernetes-validations:
                - rule: has(self.hostNames) != has(self.hostSelector)
                  message: give exactly one of hostNames and hostSelector
                - rule: "[has(self.reboot), has(self.hook), has(self.reset), has(self.wipe), has(self.upgrade), has(self.logs), has(self.redirect)].filter(set, set).size() == 1"
                  message: give exactly one of reboot, hook, reset, wipe, upgrade, logs and redirect
                - rule: "!(has(self.drain) && self.drain && (has(self.wipe) || has(self.logs) || has(self.redirect)))"
                  message: wipe, logs and redirect drain no Node
                - rule: "!has(self.wipe) || (has(self.hostNames) && size(self.hostNames) == 1)"
                  message: wipe is for one host, in hostNames
                - rule: >-
                    has(self.reboot) == has(oldSelf.reboot) && has(self.reset) == has(oldSelf.reset) &&
                    (has(self.hostNames) ? has(oldSelf.hostNames) && self.hostNames == oldSelf.hostNames : !has(oldSelf.hostNames)) &&
                    (has(self.hostSelector) ? has(oldSelf.hostSelector) && self.hostSelector == oldSelf.hostSelector : !has(oldSelf.hostSelector)) &&
                    (has(self.hook) ? has(oldSelf.hook) && self.hook == oldSelf.hook : !has(oldSelf.hook)) &&
                    (has(self.wipe) ? has(oldSelf.wipe) && self.wipe == oldSelf.wipe : !has(oldSelf.wipe)) &&
                    (has(self.upgrade) ? has(oldSelf.upgrade) && self.upgrade == oldSelf.upgrade : !has(oldSelf.upgrade)) &&
                    (has(self.logs) ? has(oldSelf.logs) && self.logs == oldSelf.logs : !has(oldSelf.logs)) &&
                    (has(self.redirect) ? has(oldSelf.redirect) && self.redirect == oldSelf.redirect : !has(oldSelf.redirect)) &&
                    (has(self.drain) ? has(oldSelf.drain) && self.drain == oldSelf.drain : !has(oldSelf.drain)) &&
                    self.maxUnavailable == oldSelf.maxUnavailable && self.maxFailures == oldSelf.maxFailures &&
                    self.timeoutSeconds == oldSelf.timeoutSeconds
                  message: only suspend can change; make another operation
              properties:
                hostNames:
                  description: The FerruleHosts, in the order in which they are taken. All must exist.
                  type: array
                  minItems: 1
                  maxItems: 5000
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 240, pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$'}
                hostSelector:
                  description: The approved hosts that have these labels when the operation is first seen. `{}` is all.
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
                reboot: {description: Reboots the host., type: object}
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
                      x-kubernetes-validations:
                        - rule: self.all(name, name.matches('^[A-Za-z][-_0-9A-Za-z]{0,62}$'))
                          message: a parameter's name must be letters, digits, hyphens and underscores, and start with a letter
                reset: {description: "Cleans a free host up as after a machine, with the `release` hooks.", type: object}
                upgrade:
                  description: Upgrades a Node to its Machine's version. The controller makes these, for an update in place.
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
                      description: "`Wipe`, the default, removes signatures. `Erase` zeroes every block, and reads it back."
                      type: string
                      enum: [Wipe, Erase]
                      default: Wipe
                logs:
                  description: Reads the end of the host's journal, at most 512 KiB, into a Secret that goes after 5 minutes.
                  type: object
                  x-kubernetes-validations:
                    - rule: "[has(self.units), has(self.kernel) && self.kernel, has(self.bootstrap) && self.bootstrap, has(self.operation) && self.operation].filter(set, set).size() <= 1"
                      message: give at most one of units, kernel, bootstrap and operation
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
                redirect:
                  description: Gives the agent its next kubeconfig. It switches once that one works.
                  type: object
                  required: [secretName]
                  properties:
                    secretName:
                      description: A Secret of the type `infrastructure.cluster.x-k8s.io/ferrule-redirect`, with the key `kubeconfig`.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                drain:
                  description: Whether a host's Node is cordoned and drained first. The default is true for `reboot`, `hook`, `reset` and `upgrade`.
                  type: boolean
                maxUnavailable:
                  description: How many hosts are worked on at once. The default is 1.
                  type: integer
                  format: int64
                  default: 1
                  minimum: 1
                maxFailures:
                  description: Once more hosts than this have failed, no further one is started. The default is 0.
                  type: integer
                  format: int64
                  default: 0
                  minimum: 0
                timeoutSeconds:
                  description: For each host, once for its drain, and again for its work and its return. For `wipe`, the time without progress. The default is 3600.
                  type: integer
                  format: int64
                  default: 3600
                  minimum: 1
                  maximum: 604800
                suspend: {description: "Starts no further host, and lets running work end.", type: boolean}
            status:
              description: How far the operation has come.
              type: object
              properties:
                phase:
                  description: It is Failed if any host has failed, once nothing runs or will start.
                  type: string
                  enum: [Pending, Running, Suspended, Succeeded, Failed]
                kind: {description: "The kind of work, such as `reboot`.", type: string}
                total: {description: How many hosts it is for., type: integer, format: int64}
                succeeded: {description: How many of them are done., type: integer, format: int64}
                failed: {description: How many have failed., type: integer, format: int64}
                hosts:
                  description: Up to 64 of the hosts. Those that run come first, then those that have failed or must wait.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    properties:
                      name: {description: The FerruleHost., type: string}
                      phase:
                        description: The host's phase in this operation.
                        type: string
                        enum: [Pending, Running, Suspended, Succeeded, Failed]
                      reason: {description: "What it waits for, or why it has failed.", type: string}
                      message: {description: A human-readable message., type: string}
                      secretName: {description: "For `logs`, the Secret that has them under the key `logs`.", type: string}
                conditions:
                  description: "`Succeeded`: Unknown while the operation runs, with what it waits for."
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
                observedGeneration: {description: The generation that this status is about., type: integer, format: int64}
