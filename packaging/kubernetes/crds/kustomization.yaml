apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ferruleclusters.yaml
  - ferrulehostprofiles.yaml
  - ferrulehosts.yaml
  - ferrulemachines.yaml
  - ferruleoperations.yaml
  - ferruleremediations.yaml
  - ferrulereports.yaml
