# libhost.a reads a host, and is all of the agent that ferrulectl links. libagent.a changes it, and speaks to its cluster.
noinst_LIBRARIES += libhost.a libagent.a
host_libs = libhost.a $(common_libs) $(LIBS_HOST_LIBS)

bin_PROGRAMS += ferrule-agent
ferrule_agent_SOURCES = agent/main.c
ferrule_agent_LDADD = libagent.a $(host_libs)

libhost_a_SOURCES =
libagent_a_SOURCES = \
	agent/announce.c \
	agent/announce.h \
	agent/daemon.c \
	agent/daemon.h \
	agent/open_state.c \
	agent/open_state.h \
	agent/status_socket.c \
	agent/status_socket.h

include agent/bootstrap/Makefile.inc
include agent/checks/Makefile.inc
include agent/cloud_config/Makefile.inc
include agent/cluster/Makefile.inc
include agent/config/Makefile.inc
include agent/disks/Makefile.inc
include agent/enrollment/Makefile.inc
include agent/exec/Makefile.inc
include agent/hardware/Makefile.inc
include agent/hooks/Makefile.inc
include agent/host/Makefile.inc
include agent/inventory/Makefile.inc
include agent/leftovers/Makefile.inc
include agent/orders/Makefile.inc
include agent/profiles/Makefile.inc
include agent/systemd/Makefile.inc
include agent/work/Makefile.inc
