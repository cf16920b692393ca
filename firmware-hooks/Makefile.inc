inspecthooksdir = $(prefix)/lib/ferrule/hooks/inspect.d
kuberneteshooksdir = $(prefix)/lib/ferrule/hooks/kubernetes.d
kubernetesincludesdir = $(kuberneteshooksdir)/lib
operationhooksdir = $(prefix)/lib/ferrule/hooks/operation.d
preparehooksdir = $(prefix)/lib/ferrule/hooks/prepare.d
releasehooksdir = $(prefix)/lib/ferrule/hooks/release.d

dist_inspecthooks_SCRIPTS = \
	firmware-hooks/inspect.d/10-fwupd \
	firmware-hooks/inspect.d/20-ipmi \
	firmware-hooks/inspect.d/30-nvme \
	firmware-hooks/inspect.d/40-smart \
	firmware-hooks/inspect.d/50-ethtool \
	firmware-hooks/inspect.d/60-lldp
dist_kuberneteshooks_SCRIPTS = \
	firmware-hooks/kubernetes.d/fetch \
	firmware-hooks/kubernetes.d/install \
	firmware-hooks/kubernetes.d/upgrade
dist_kubernetesincludes_DATA = \
	firmware-hooks/kubernetes.d/lib/apt.sh \
	firmware-hooks/kubernetes.d/lib/common.sh \
	firmware-hooks/kubernetes.d/lib/dnf.sh \
	firmware-hooks/kubernetes.d/lib/download.sh \
	firmware-hooks/kubernetes.d/lib/system.sh
dist_operationhooks_SCRIPTS = \
	firmware-hooks/operation.d/update-firmware \
	firmware-hooks/operation.d/update-packages
dist_preparehooks_SCRIPTS = firmware-hooks/prepare.d/10-fwupd
dist_releasehooks_SCRIPTS = \
	firmware-hooks/release.d/40-kubeconfig-copies \
	firmware-hooks/release.d/50-k0s \
	firmware-hooks/release.d/50-k3s-rke2 \
	firmware-hooks/release.d/50-kubeadm
