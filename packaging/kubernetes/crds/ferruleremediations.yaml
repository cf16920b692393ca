# One document, so that the remediation and its template can share a schema.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: ferruleremediations.infrastructure.cluster.x-k8s.io
      labels:
        cluster.x-k8s.io/v1beta2: v1alpha1
    spec:
      group: infrastructure.cluster.x-k8s.io
      scope: Namespaced
      names:
        kind: FerruleRemediation
        listKind: FerruleRemediationList
        plural: ferruleremediations
        singular: ferruleremediation
        shortNames: [frem]
        categories: [cluster-api, ferrule]
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: Host, type: string, jsonPath: .status.hostName}
            - {name: Tries, type: integer, jsonPath: .status.tries}
            - {name: Limit, type: integer, jsonPath: .spec.retryLimit}
            - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Succeeded")].reason'}
            - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
            - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Succeeded")].message'}
          schema:
            openAPIV3Schema:
              description: >-
                Reboots the host of an unhealthy Machine and, if that does not help, has the Machine replaced. A
                MachineHealthCheck makes it, and deletes it once the Machine is healthy.
              type: object
              properties:
                apiVersion: {type: string}
                kind: {type: string}
                metadata: {type: object}
                spec: &spec
                  description: How long to try before the Machine is replaced.
                  type: object
                  default: {}
                  properties:
                    retryLimit:
                      description: How many reboots are tried in all, from 1 to 10. The default is 1.
                      type: integer
                      format: int64
                      default: 1
                      minimum: 1
                      maximum: 10
                    timeoutSeconds:
                      description: How long each reboot has to make the Machine healthy. The default is 900.
                      type: integer
                      format: int64
                      default: 900
                      minimum: 1
                      maximum: 604800
                status:
                  description: How far it has come.
                  type: object
                  properties:
                    hostName: {description: The Machine's FerruleHost., type: string}
                    tries: {description: How many reboots have been ordered., type: integer, format: int64}
                    operationName: {description: The FerruleOperation of the latest., type: string}
                    lastUpdated: {description: When the condition's reason last changed., type: string, format: date-time}
                    conditions:
                      description: "`Succeeded`: Unknown, with what it waits for, or False once the Machine is to be replaced."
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
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: ferruleremediationtemplates.infrastructure.cluster.x-k8s.io
      labels:
        cluster.x-k8s.io/v1beta2: v1alpha1
        # A MachineHealthCheck does not own its template, so a move would leave it behind.
        clusterctl.cluster.x-k8s.io/move: ""
    spec:
      group: infrastructure.cluster.x-k8s.io
      scope: Namespaced
      names:
        kind: FerruleRemediationTemplate
        listKind: FerruleRemediationTemplateList
        plural: ferruleremediationtemplates
        singular: ferruleremediationtemplate
        shortNames: [fremt]
        categories: [cluster-api, ferrule]
      versions:
        - name: v1alpha1
          served: true
          storage: true
          additionalPrinterColumns:
            - {name: Limit, type: integer, jsonPath: .spec.template.spec.retryLimit}
            - {name: Timeout, type: integer, jsonPath: .spec.template.spec.timeoutSeconds}
            - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
          schema:
            openAPIV3Schema:
              description: What a MachineHealthCheck copies FerruleRemediations from.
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
                      description: What each FerruleRemediation gets.
                      type: object
                      properties:
                        spec: *spec
