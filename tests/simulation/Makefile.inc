# These come first on the link line, so the linker never takes the modules that they stand in for from the libraries.
simulation_sources = \
	tests/simulation/agent.c \
	tests/simulation/agent.h \
	tests/simulation/cluster_api.c \
	tests/simulation/cluster_api.h \
	tests/simulation/controllers.c \
	tests/simulation/controllers.h \
	tests/simulation/faults.c \
	tests/simulation/faults.h \
	tests/simulation/history.c \
	tests/simulation/history.h \
	tests/simulation/invariants.c \
	tests/simulation/invariants.h \
	tests/simulation/network.c \
	tests/simulation/network.h \
	tests/simulation/operations.c \
	tests/simulation/operations.h \
	tests/simulation/sabotage.h \
	tests/simulation/scheduler.c \
	tests/simulation/scheduler.h \
	tests/simulation/server.c \
	tests/simulation/server.h \
	tests/simulation/settled.c \
	tests/simulation/settled.h \
	tests/simulation/storage.c \
	tests/simulation/storage.h \
	tests/simulation/store.c \
	tests/simulation/store.h \
	tests/simulation/users.c \
	tests/simulation/users.h \
	tests/simulation/watches.c \
	tests/simulation/watches.h
simulation_flags = $(AM_LDFLAGS) -Wl,--wrap=clock_gettime,--wrap=RAND_bytes

EXTRA_PROGRAMS += tests/simulation/simulate
tests_simulation_simulate_SOURCES = tests/simulation/main.c $(simulation_sources)
tests_simulation_simulate_LDADD = libcli.a libagent.a libcontroller.a libhost.a $(common_libs)
tests_simulation_simulate_LDFLAGS = $(simulation_flags)

unit_tests += tests/simulation/test_simulation
tests_simulation_test_simulation_SOURCES = tests/simulation/test_simulation.c $(simulation_sources)
tests_simulation_test_simulation_LDADD = libcli.a libagent.a libcontroller.a libhost.a $(test_libs)
tests_simulation_test_simulation_LDFLAGS = $(simulation_flags)
