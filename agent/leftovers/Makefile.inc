libhost_a_SOURCES += \
	agent/leftovers/network.c \
	agent/leftovers/network.h \
	agent/leftovers/processes.c \
	agent/leftovers/processes.h \
	agent/leftovers/traces.c \
	agent/leftovers/traces.h
