/* The API groups, labels and annotations that more than one part of Ferrule knows. */
#pragma once

#define FERRULE_GROUP "infrastructure.cluster.x-k8s.io"
#define FERRULE_API_VERSION FERRULE_GROUP "/v1alpha1"
#define FERRULE_PREFIX "ferrule." FERRULE_GROUP "/"

/* On a Node: the NAMESPACE/NAME of the host that it is linked to. */
#define ANNOTATION_HOST FERRULE_PREFIX "host"
/* On a FerruleMachine, and on a Node that was linked under an assignment: HOST/ID. */
#define ANNOTATION_ASSIGNMENT FERRULE_PREFIX "assignment"
/* On a FerruleMachine: the resourceVersion that its host must have for that ID to be claimed. */
#define ANNOTATION_HOST_VERSION FERRULE_PREFIX "host-version"
/* On a host: the ID of a claim that was given up. Writing it moves the host past that version. */
#define ANNOTATION_WITHDRAWN_CLAIM FERRULE_PREFIX "withdrawn-claim"
/* On a host's Node, report, Lease, Role and RoleBinding: the host's spec.user when they were made or linked. */
#define ANNOTATION_USER FERRULE_PREFIX "user"
/* On a host: the ID of its latest assignment, if that one's bootstrap failed. */
#define ANNOTATION_FAILED_BOOTSTRAP FERRULE_PREFIX "failed-bootstrap"
/* On a host: the keys, between commas, of the labels that the controller has set on its Node. */
#define ANNOTATION_NODE_LABELS FERRULE_PREFIX "node-labels"
/* On a Machine, with any value: the built-in Machine controller does not delete its Node with it. */
#define ANNOTATION_KEEP_NODE FERRULE_PREFIX "keep-node"

/* On the report, Lease, Role and RoleBinding that the controller keeps for a host. */
#define LABEL_MANAGED_BY "app.kubernetes.io/managed-by"
#define MANAGED_BY_FERRULE "ferrule-controller"

/* The Lease of leader election, in the controller's own namespace. */
#define LEADER_LEASE "ferrule-controller"

#define CAPI_GROUP "cluster.x-k8s.io"
#define CAPI_PREFIX CAPI_GROUP "/"
#define LABEL_CLUSTER_NAME CAPI_PREFIX "cluster-name"
#define LABEL_WATCH_FILTER CAPI_PREFIX "watch-filter"
