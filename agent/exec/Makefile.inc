libhost_a_SOURCES += \
	agent/exec/executor.c \
	agent/exec/executor.h \
	agent/exec/relay.c \
	agent/exec/relay.h \
	agent/exec/unit.c \
	agent/exec/unit.h
