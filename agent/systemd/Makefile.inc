libhost_a_SOURCES += \
	agent/systemd/bus.c \
	agent/systemd/bus.h \
	agent/systemd/manager.c \
	agent/systemd/systemd.h
