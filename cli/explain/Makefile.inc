libcli_a_SOURCES += \
	cli/explain/advice.c \
	cli/explain/advice.h \
	cli/explain/checkpoints.h \
	cli/explain/controller_checkpoint.c \
	cli/explain/explainer.c \
	cli/explain/explainer.h \
	cli/explain/explanation.c \
	cli/explain/explanation.h \
	cli/explain/facts.c \
	cli/explain/facts.h \
	cli/explain/host_checkpoints.c \
	cli/explain/machine_checkpoints.c \
	cli/explain/operation_checkpoints.c \
	cli/explain/remedy.c \
	cli/explain/remedy.h \
	cli/explain/view.c \
	cli/explain/view.h \
	cli/explain/walk.c \
	cli/explain/walk.h
