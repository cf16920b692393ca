# The source of infrastructure-components.yaml. After a change here, to ../default or to ../crds, run ./dev generate.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
labels:
  - pairs:
      cluster.x-k8s.io/provider: infrastructure-ferrule
patches:
  - target: {kind: Deployment, name: ferrule-controller}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/image
        value: ${FERRULE_IMAGE}
