libhost_a_SOURCES += \
	agent/work/record.c \
	agent/work/record.h \
	agent/work/settings.c \
	agent/work/settings.h

libagent_a_SOURCES += \
	agent/work/job.c \
	agent/work/job.h \
	agent/work/kubernetes_hooks.c \
	agent/work/kubernetes_hooks.h \
	agent/work/launcher.c \
	agent/work/launcher.h \
	agent/work/run.h \
	agent/work/run_hooks.c \
	agent/work/run_log.c \
	agent/work/run_program.c \
	agent/work/run_record.c \
	agent/work/runner.c \
	agent/work/runner.h
