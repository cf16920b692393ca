libcli_a_SOURCES += \
	cli/operations/follow.c \
	cli/operations/follow.h \
	cli/operations/follower.c \
	cli/operations/follower.h \
	cli/operations/order.c \
	cli/operations/order.h \
	cli/operations/progress.c \
	cli/operations/progress.h \
	cli/operations/selector_text.c \
	cli/operations/selector_text.h \
	cli/operations/targets.c \
	cli/operations/targets.h \
	cli/operations/view.c \
	cli/operations/view.h
