libhost_a_SOURCES += \
	agent/profiles/layers.c \
	agent/profiles/layers.h \
	agent/profiles/store.c \
	agent/profiles/store.h \
	agent/profiles/validate.c \
	agent/profiles/validate.h

libagent_a_SOURCES += \
	agent/profiles/keeper.c \
	agent/profiles/keeper.h \
	agent/profiles/round.c \
	agent/profiles/round.h
