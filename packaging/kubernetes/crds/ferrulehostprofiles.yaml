apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ferrulehostprofiles.infrastructure.cluster.x-k8s.io
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: FerruleHostProfile
    listKind: FerruleHostProfileList
    plural: ferrulehostprofiles
    singular: ferrulehostprofile
    shortNames: [fhp]
    categories: [cluster-api, ferrule]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Selected, type: integer, jsonPath: .status.selected}
        - {name: Applied, type: integer, jsonPath: .status.applied}
        - {name: Refused, type: integer, jsonPath: .status.refused}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Applied")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Version, type: string, priority: 1, jsonPath: .status.version}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Applied")].message'}
      schema:
        openAPIV3Schema:
          description: Settings and hooks for some hosts of this namespace. It is no place for secrets.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: What the hosts get, and which hosts.
              type: object
              required: [hostSelector]
              properties:
                hostSelector:
                  description: The approved hosts that have these labels, for as long as they do. `{}` is all.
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
                settings:
                  description: As in agent.yaml, without `name`, `nodeName` and `provisioning`. At most 64 KiB as JSON.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                hooks:
                  description: Hooks, as if they were files. They run as root.
                  type: array
                  maxItems: 16
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [stage, name]
                  items:
                    type: object
                    required: [stage, name, script]
                    properties:
                      stage: {description: When it runs., type: string, enum: [inspect, prepare, release, operation, kubernetes]}
                      name:
                        description: Its file name, which gives its place among the stage's hooks.
                        type: string
                        maxLength: 63
                        pattern: ^[0-9A-Za-z][-_.0-9A-Za-z]*$
                      script:
                        description: At most 64 KiB that start with `#!`. An empty one masks the shipped hook of that name.
                        type: string
                        maxLength: 65536
                        pattern: ^[^\x00]*$
            status:
              description: How many hosts have applied the current version.
              type: object
              properties:
                version: {description: A hash of `settings` and `hooks`., type: string}
                selected: {description: How many hosts it selects., type: integer, format: int64}
                applied: {description: How many of them have this version., type: integer, format: int64}
                refused: {description: How many have refused it., type: integer, format: int64}
                conditions:
                  description: "`Applied`: True once every selected host has it; else it names a host that does not, and why."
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
