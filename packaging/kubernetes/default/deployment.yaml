apiVersion: apps/v1
kind: Deployment
metadata:
  name: ferrule-controller
  namespace: ferrule-system
  labels:
    app.kubernetes.io/name: ferrule-controller
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: ferrule-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: ferrule-controller
    spec:
      serviceAccountName: ferrule-controller
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager # clusterctl looks for this name
          # A release's manifests have its tag. docs/install.md shows how to name your own copy.
          image: ferrule-controller
          args:
            - --leader-elect
            - --health-addr=:9440
            - --metrics-addr=:8080
            - --extension-addr=:9443 # closed until ../in-place is applied
          ports:
            - {name: health, containerPort: 9440}
            - {name: metrics, containerPort: 8080}
            - {name: extension, containerPort: 9443}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
