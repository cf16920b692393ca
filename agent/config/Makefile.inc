libhost_a_SOURCES += \
	agent/config/config.c \
	agent/config/config.h \
	agent/config/options.c \
	agent/config/options.h
