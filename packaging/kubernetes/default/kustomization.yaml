apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../crds
  - namespace.yaml
  - rbac.yaml
  - enrollment.yaml
  - flow-control.yaml
  - deployment.yaml
labels:
  - pairs:
      app.kubernetes.io/part-of: ferrule
