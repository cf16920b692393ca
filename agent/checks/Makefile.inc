noinst_LIBRARIES += libhardware.a
AM_CPPFLAGS += -DSHIPPED_HOOKS='"$(prefix)/lib/ferrule/hooks"'
libhardware_a_SOURCES = \
	agent/checks/baseline.c \
	agent/checks/baseline.h \
	agent/checks/checks.c \
	agent/checks/checks.h \
	agent/checks/drift.c \
	agent/checks/drift.h \
	agent/checks/hardware.c \
	agent/checks/hardware.h \
	agent/checks/probe.c \
	agent/checks/probe.h \
	agent/checks/readings.c \
	agent/checks/readings.h \
	agent/checks/rules.h \
	agent/checks/rules_hardware.c \
	agent/checks/rules_kubelet.c \
	agent/checks/rules_system.c \
	agent/checks/settings.c \
	agent/checks/settings.h \
	agent/checks/survey.c \
	agent/checks/survey.h

include agent/hooks/Makefile.inc
include agent/inventory/Makefile.inc
include agent/leftovers/Makefile.inc
include agent/systemd/Makefile.inc
