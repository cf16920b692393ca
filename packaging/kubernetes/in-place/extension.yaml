# The controller opens its port once this exists, and keeps its certificates here.
apiVersion: v1
kind: Secret
metadata:
  name: ferrule-extension
  namespace: ferrule-system
---
apiVersion: v1
kind: Service
metadata:
  name: ferrule-extension
  namespace: ferrule-system
spec:
  selector:
    app.kubernetes.io/name: ferrule-controller
  # Cluster API exits if it finds no extension, and discovery needs none of what makes a controller ready.
  publishNotReadyAddresses: true
  ports:
    - {name: https, port: 443, targetPort: extension}
---
apiVersion: runtime.cluster.x-k8s.io/v1beta2
kind: ExtensionConfig
metadata:
  name: ferrule
  annotations:
    runtime.cluster.x-k8s.io/inject-ca-from-secret: ferrule-system/ferrule-extension
spec:
  clientConfig:
    service: {name: ferrule-extension, namespace: ferrule-system}
