# One document, so that the cluster and its template can share a schema.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: ferruleclusters.infrastructure.cluster.x-k8s.io
      labels:
        cluster.x-k8s.io/v1beta2: v1alpha1
    spec:
      group: infrastructure.cluster.x-k8s.io
      scope: Namespaced
      names:
        kind: FerruleCluster
        listKind: FerruleClusterList
        plural: ferruleclusters
        singular: ferrulecluster
        shortNames: [fc]
        categories: [cluster-api, ferrule]
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: Cluster, type: string, jsonPath: '.metadata.labels.cluster\.x-k8s\.io/cluster-name'}
            - {name: Endpoint, type: string, jsonPath: .spec.controlPlaneEndpoint.host}
            - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
            - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
            - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
          schema:
            openAPIV3Schema:
              description: The infrastructure of one Cluster. Ferrule builds nothing for it.
              type: object
              properties:
                apiVersion: {type: string}
                kind: {type: string}
                metadata: {type: object}
                spec: &spec
                  description: What the Cluster's machines share. Every field is optional.
                  type: object
                  default: {}
                  x-kubernetes-validations:
                    - rule: "!has(self.controlPlaneFailureDomains) || has(self.failureDomainLabel)"
                      message: controlPlaneFailureDomains needs failureDomainLabel
                  properties:
                    controlPlaneEndpoint:
                      description: >-
                        Where the cluster's API server will be. It is never probed. Leave it out if the Cluster or its
                        control plane provider gives one.
                      type: object
                      required: [host]
                      properties:
                        host: {description: A name or an address., type: string, minLength: 1, maxLength: 512}
                        port:
                          description: The default is 6443.
                          type: integer
                          format: int32
                          default: 6443
                          minimum: 1
                          maximum: 65535
                    networks:
                      description: Networks that machines' ports can name. An edit moves no running machine.
                      type: array
                      maxItems: 32
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items:
                        type: object
                        required: [name, cidr]
                        properties:
                          name:
                            description: What ports call it.
                            type: string
                            maxLength: 63
                            pattern: ^[a-z]([-_a-z0-9]*[a-z0-9])?$
                          cidr:
                            description: Its IPv4 or IPv6 addresses, such as 198.51.100.0/24.
                            type: string
                            format: cidr
                            maxLength: 49
                    failureDomainLabel:
                      <<: &label-key
                        type: string
                        maxLength: 317
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?$
                      description: The label of FerruleHosts whose values are the failure domains.
                    controlPlaneFailureDomains:
                      description: The failure domains that may hold a control plane. By default all may.
                      type: array
                      maxItems: 100
                      x-kubernetes-list-type: set
                      items: {type: string, minLength: 1, maxLength: 63}
                    nodeLabels:
                      description: The keys of FerruleHosts' labels to keep on their Nodes.
                      type: array
                      maxItems: 64
                      x-kubernetes-list-type: set
                      items: *label-key
                status:
                  description: The observed state. All of it can be lost and rebuilt.
                  type: object
                  properties:
                    initialization:
                      description: The cluster's initialization.
                      type: object
                      properties:
                        provisioned:
                          description: A Cluster owns it, and the endpoint is known. It then stays true.
                          type: boolean
                    failureDomains:
                      description: The values of failureDomainLabel on hosts that are free or in this cluster; the first 100 by name.
                      type: array
                      minItems: 1
                      maxItems: 100
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: {description: The label's value., type: string, minLength: 1, maxLength: 256}
                          controlPlane: {description: Whether it may hold a control plane., type: boolean}
                    observedGeneration:
                      description: The metadata.generation that this status was made from.
                      type: integer
                      format: int64
                    conditions:
                      description: Ready and Paused.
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

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: ferruleclustertemplates.infrastructure.cluster.x-k8s.io
      labels:
        cluster.x-k8s.io/v1beta2: v1alpha1
    spec:
      group: infrastructure.cluster.x-k8s.io
      scope: Namespaced
      names:
        kind: FerruleClusterTemplate
        listKind: FerruleClusterTemplateList
        plural: ferruleclustertemplates
        singular: ferruleclustertemplate
        shortNames: [fct]
        categories: [cluster-api, ferrule]
      versions:
        - name: v1alpha1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              description: What a ClusterClass copies FerruleClusters from.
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
                      description: What each FerruleCluster gets.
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
                        spec: *spec
