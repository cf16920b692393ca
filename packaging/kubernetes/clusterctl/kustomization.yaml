# tools/manifests.py makes a release's infrastructure-components.yaml of this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
labels:
  - pairs:
      cluster.x-k8s.io/provider: infrastructure-ferrule
