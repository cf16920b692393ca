AM_CPPFLAGS += -DSHIPPED_HOOKS='"$(prefix)/lib/ferrule/hooks"'
libhost_a_SOURCES += \
	agent/hooks/find.c \
	agent/hooks/findings.c \
	agent/hooks/findings.h \
	agent/hooks/hook.h \
	agent/hooks/inspector.c \
	agent/hooks/inspector.h \
	agent/hooks/run.c \
	agent/hooks/trust.c \
	agent/hooks/trust.h
