// Cluster API's own end-to-end specs. tests/cluster/test_upstream_specs.py runs them, and provides the management
// cluster, the hosts and the environment.
package upstream

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/cluster-api/test/e2e"
	"sigs.k8s.io/cluster-api/test/framework"
	"sigs.k8s.io/cluster-api/test/framework/clusterctl"
	ctrl "sigs.k8s.io/controller-runtime"
)

var (
	management framework.ClusterProxy
	config     = &clusterctl.E2EConfig{
		Variables: map[string]string{e2e.KubernetesVersion: os.Getenv("KUBERNETES_VERSION")},
		Intervals: map[string][]string{
			"default/wait-cluster":        {"10m", "2s"},
			"default/wait-control-plane":  {"10m", "2s"},
			"default/wait-worker-nodes":   {"10m", "2s"},
			"default/wait-delete-cluster": {"10m", "2s"},
		},
	}
)

func TestSpecs(t *testing.T) {
	ctrl.SetLogger(klog.Background())
	gomega.RegisterFailHandler(ginkgo.Fail)
	ginkgo.RunSpecs(t, "Ferrule")
}

var _ = ginkgo.BeforeSuite(func() {
	scheme := runtime.NewScheme()
	framework.TryAddDefaultSchemes(scheme)
	management = framework.NewClusterProxy("management", os.Getenv("KUBECONFIG"), scheme)
})

// A spec makes up its namespace, and a Machine claims only hosts of its own. So name the namespace to the caller, who
// answers with a line once there are hosts in it.
func awaitHosts(_ framework.ClusterProxy, namespace string) {
	gomega.Expect(os.WriteFile(os.Getenv("NAMESPACE_FILE"), fmt.Appendln(nil, namespace), 0o600)).To(gomega.Succeed())
	gomega.Expect(bufio.NewScanner(os.Stdin).Scan()).To(gomega.BeTrue(), "no hosts were enrolled")
}

var _ = ginkgo.Describe("QuickStart", func() {
	e2e.QuickStartSpec(context.Background(), func() e2e.QuickStartSpecInput {
		return e2e.QuickStartSpecInput{
			E2EConfig:              config,
			ClusterctlConfigPath:   os.Getenv("CLUSTERCTL_CONFIG"),
			BootstrapClusterProxy:  management,
			ArtifactFolder:         os.Getenv("ARTIFACTS"),
			InfrastructureProvider: ptr.To(os.Getenv("PROVIDER")),
			PostNamespaceCreated:   awaitHosts,
		}
	})
})

var _ = ginkgo.Describe("MachineDeploymentScale", func() {
	e2e.MachineDeploymentScaleSpec(context.Background(), func() e2e.MachineDeploymentScaleSpecInput {
		return e2e.MachineDeploymentScaleSpecInput{
			E2EConfig:              config,
			ClusterctlConfigPath:   os.Getenv("CLUSTERCTL_CONFIG"),
			BootstrapClusterProxy:  management,
			ArtifactFolder:         os.Getenv("ARTIFACTS"),
			InfrastructureProvider: ptr.To(os.Getenv("PROVIDER")),
			PostNamespaceCreated:   awaitHosts,
		}
	})
})
