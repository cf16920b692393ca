libhost_a_SOURCES += \
	agent/hardware/drift.c \
	agent/hardware/drift.h \
	agent/hardware/hardware.c \
	agent/hardware/hardware.h \
	agent/hardware/survey.c \
	agent/hardware/survey.h
