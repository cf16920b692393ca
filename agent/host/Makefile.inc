libhost_a_SOURCES += \
	agent/host/distributions.c \
	agent/host/distributions.h \
	agent/host/file_watch.c \
	agent/host/file_watch.h \
	agent/host/node_name.c \
	agent/host/node_name.h \
	agent/host/state.c \
	agent/host/state.h
