libagent_a_SOURCES += \
	agent/orders/assignment_decide.c \
	agent/orders/decision.h \
	agent/orders/kinds.c \
	agent/orders/kinds.h \
	agent/orders/lane.c \
	agent/orders/lane.h \
	agent/orders/log_sender.c \
	agent/orders/log_sender.h \
	agent/orders/order_decide.c \
	agent/orders/say.c \
	agent/orders/say.h \
	agent/orders/worker.c \
	agent/orders/worker.h
