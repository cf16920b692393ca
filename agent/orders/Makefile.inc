libagent_a_SOURCES += \
	agent/orders/assignment_decide.c \
	agent/orders/decision.h \
	agent/orders/hook_work.c \
	agent/orders/hook_work.h \
	agent/orders/kinds.c \
	agent/orders/kinds.h \
	agent/orders/lane.c \
	agent/orders/lane.h \
	agent/orders/log_excerpt.c \
	agent/orders/log_excerpt.h \
	agent/orders/log_sender.c \
	agent/orders/log_sender.h \
	agent/orders/logs_lane.c \
	agent/orders/logs_lane.h \
	agent/orders/order_decide.c \
	agent/orders/plain_name.c \
	agent/orders/plain_name.h \
	agent/orders/redirect_work.c \
	agent/orders/redirect_work.h \
	agent/orders/say.c \
	agent/orders/say.h \
	agent/orders/upgrade_work.c \
	agent/orders/upgrade_work.h \
	agent/orders/wipe_work.c \
	agent/orders/wipe_work.h \
	agent/orders/worker.c \
	agent/orders/worker.h
