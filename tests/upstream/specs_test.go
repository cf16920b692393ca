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
	management       framework.ClusterProxy
	clusterctlConfig = os.Getenv("CLUSTERCTL_CONFIG")
	artifacts        = os.Getenv("ARTIFACTS")
	provider         = ptr.To(os.Getenv("PROVIDER"))
	patiently        = []string{"10m", "2s"}
	config           = &clusterctl.E2EConfig{
		Providers: []clusterctl.ProviderConfig{{Name: *provider, Type: "InfrastructureProvider"}},
		Variables: map[string]string{e2e.KubernetesVersion: os.Getenv("KUBERNETES_VERSION")},
		Intervals: map[string][]string{
			"default/wait-cluster":             patiently,
			"default/wait-control-plane":       patiently,
			"default/wait-controllers":         patiently,
			"default/wait-delete-cluster":      patiently,
			"default/wait-machine-remediation": patiently,
			"default/wait-machine-upgrade":     patiently,
			"default/wait-worker-nodes":        patiently,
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

// A spec makes up its namespace, and a Machine claims only hosts of its own. So name the namespace and its cluster to the
// caller, who answers with a line once they are ready.
func awaitCaller(cluster framework.ClusterProxy, namespace string) {
	line := fmt.Appendln(nil, namespace, cluster.GetKubeconfigPath())
	gomega.Expect(os.WriteFile(os.Getenv("NAMESPACE_FILE"), line, 0o600)).To(gomega.Succeed())
	gomega.Expect(bufio.NewScanner(os.Stdin).Scan()).To(gomega.BeTrue(), "the caller has not answered")
}

var _ = ginkgo.Describe("QuickStart", func() {
	e2e.QuickStartSpec(context.Background(), func() e2e.QuickStartSpecInput {
		return e2e.QuickStartSpecInput{
			E2EConfig:              config,
			ClusterctlConfigPath:   clusterctlConfig,
			BootstrapClusterProxy:  management,
			ArtifactFolder:         artifacts,
			InfrastructureProvider: provider,
			PostNamespaceCreated:   awaitCaller,
		}
	})
})

var _ = ginkgo.Describe("MachineDeploymentScale", func() {
	e2e.MachineDeploymentScaleSpec(context.Background(), func() e2e.MachineDeploymentScaleSpecInput {
		return e2e.MachineDeploymentScaleSpecInput{
			E2EConfig:              config,
			ClusterctlConfigPath:   clusterctlConfig,
			BootstrapClusterProxy:  management,
			ArtifactFolder:         artifacts,
			InfrastructureProvider: provider,
			PostNamespaceCreated:   awaitCaller,
		}
	})
})

var _ = ginkgo.Describe("MachineDeploymentRollout", func() {
	e2e.KCPAndMachineDeploymentRolloutSpec(context.Background(), func() e2e.KCPAndMachineDeploymentRolloutSpecInput {
		return e2e.KCPAndMachineDeploymentRolloutSpecInput{
			E2EConfig:              config,
			ClusterctlConfigPath:   clusterctlConfig,
			BootstrapClusterProxy:  management,
			ArtifactFolder:         artifacts,
			InfrastructureProvider: provider,
			PostNamespaceCreated:   awaitCaller,
			Flavor:                 "md-rollout",
		}
	})
})

var _ = ginkgo.Describe("MachineDeploymentRemediation", func() {
	e2e.MachineDeploymentRemediationSpec(context.Background(), func() e2e.MachineDeploymentRemediationSpecInput {
		return e2e.MachineDeploymentRemediationSpecInput{
			E2EConfig:              config,
			ClusterctlConfigPath:   clusterctlConfig,
			BootstrapClusterProxy:  management,
			ArtifactFolder:         artifacts,
			InfrastructureProvider: provider,
			PostNamespaceCreated:   awaitCaller,
		}
	})
})

var _ = ginkgo.Describe("SelfHosted", func() {
	e2e.SelfHostedSpec(context.Background(), func() e2e.SelfHostedSpecInput {
		return e2e.SelfHostedSpecInput{
			E2EConfig:              config,
			ClusterctlConfigPath:   clusterctlConfig,
			BootstrapClusterProxy:  management,
			ArtifactFolder:         artifacts,
			InfrastructureProvider: provider,
			PostNamespaceCreated:   awaitCaller,
			SkipUpgrade:            true, // the hosts stay enrolled in the first management cluster
		}
	})
})
