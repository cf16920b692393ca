bin_PROGRAMS += ferrule-controller
ferrule_controller_SOURCES = controller/main.c
ferrule_controller_LDADD = libcontroller.a $(common_libs)

noinst_LIBRARIES += libcontroller.a
libcontroller_a_SOURCES = \
	controller/controller.c \
	controller/controller.h \
	controller/operator_flags.c \
	controller/operator_flags.h \
	controller/options.c \
	controller/options.h \
	controller/host/decide.c \
	controller/host/decide.h \
	controller/host/dependents.c \
	controller/host/dependents.h \
	controller/host/health.c \
	controller/host/health.h \
	controller/host/heartbeat.c \
	controller/host/heartbeat.h \
	controller/host/hosts.c \
	controller/host/hosts.h \
	controller/host/lease_tracker.c \
	controller/host/lease_tracker.h \
	controller/host/lifecycle.c \
	controller/host/lifecycle.h \
	controller/host/machine_presence.c \
	controller/host/machine_presence.h \
	controller/host/profile_tally.c \
	controller/host/profile_tally.h \
	controller/host/profiles.c \
	controller/host/profiles.h \
	controller/host/summary.c \
	controller/host/summary.h \
	controller/host/view.h \
	controller/link/link.c \
	controller/link/link.h \
	controller/link/node_labels.c \
	controller/link/node_labels.h \
	controller/runtime/execution.c \
	controller/runtime/execution.h \
	controller/runtime/manager.c \
	controller/runtime/manager.h \
	controller/runtime/plan.c \
	controller/runtime/plan.h \
	controller/runtime/reconciler.c \
	controller/runtime/reconciler.h \
	controller/runtime/workloads.c \
	controller/runtime/workloads.h

include controller/drain/Makefile.inc
include controller/enrollment/Makefile.inc
include controller/metrics/Makefile.inc
include controller/machine/Makefile.inc
include controller/operation/Makefile.inc
include controller/provider/Makefile.inc
include controller/remediation/Makefile.inc
include controller/upgrade/Makefile.inc
