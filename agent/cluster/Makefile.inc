libagent_a_SOURCES += \
	agent/cluster/failure.h \
	agent/cluster/kubeconfig.c \
	agent/cluster/kubeconfig.h \
	agent/cluster/redirect.c \
	agent/cluster/redirect.h \
	agent/cluster/reporter.c \
	agent/cluster/reporter.h \
	agent/cluster/session.c \
	agent/cluster/session.h \
	agent/cluster/uplink.c \
	agent/cluster/uplink.h
