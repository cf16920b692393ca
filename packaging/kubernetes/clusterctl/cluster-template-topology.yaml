# The same cluster as cluster-template.yaml, from the ClusterClass in clusterclass-ferrule.yaml.
#
# Optional variables, with their defaults. Labels are written rack=a,role=gpu.
#   ${CONTROL_PLANE_HOST_LABELS:=""} ${WORKER_HOST_LABELS:=""} ${CONTROL_PLANE_POOL:=""} ${WORKER_POOL:=""}
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
  labels:
    cluster.x-k8s.io/cluster-name: ${CLUSTER_NAME} # for a ClusterResourceSet to select
spec:
  clusterNetwork:
    pods:
      cidrBlocks: ["${POD_CIDR:=10.244.0.0/16}"]
    services:
      cidrBlocks: ["${SERVICE_CIDR:=10.96.0.0/12}"]
  topology:
    classRef:
      name: ferrule
    version: ${KUBERNETES_VERSION}
    controlPlane:
      replicas: ${CONTROL_PLANE_MACHINE_COUNT}
    workers:
      machineDeployments:
        - class: worker
          name: workers
          replicas: ${WORKER_MACHINE_COUNT}
    variables:
      - name: controlPlaneAddress
        value: ${CONTROL_PLANE_ADDRESS}
      - name: hostCIDR
        value: ${HOST_CIDR}
      - name: kubeVIPImage
        value: ${KUBE_VIP_IMAGE:=ghcr.io/kube-vip/kube-vip:v1.0.0}
      - name: kubernetesMirror
        value: ${KUBERNETES_MIRROR:=""}
      - name: controlPlaneHostLabels
        value: {${CONTROL_PLANE_HOST_LABELS//=/: }}
      - name: workerHostLabels
        value: {${WORKER_HOST_LABELS//=/: }}
      - name: controlPlanePool
        value: ${CONTROL_PLANE_POOL:=""}
      - name: workerPool
        value: ${WORKER_POOL:=""}
