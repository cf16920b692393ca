libhost_a_SOURCES += \
	agent/checks/baseline.c \
	agent/checks/baseline.h \
	agent/checks/checks.c \
	agent/checks/checks.h \
	agent/checks/host_facts.c \
	agent/checks/host_facts.h \
	agent/checks/input.h \
	agent/checks/probe.c \
	agent/checks/probe.h \
	agent/checks/readings.c \
	agent/checks/readings.h \
	agent/checks/rules.c \
	agent/checks/rules.h \
	agent/checks/rules_hardware.c \
	agent/checks/rules_kubelet.c \
	agent/checks/rules_settings.c \
	agent/checks/rules_system.c \
	agent/checks/settings.c \
	agent/checks/settings.h
