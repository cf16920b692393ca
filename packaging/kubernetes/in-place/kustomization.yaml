# Updates in place, for a controller that is installed already. docs/upgrades.md says how to apply and remove this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - extension.yaml
  - rbac.yaml
labels:
  - pairs:
      app.kubernetes.io/part-of: ferrule
