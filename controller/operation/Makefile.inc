libcontroller_a_SOURCES += \
	controller/operation/admission.c \
	controller/operation/admission.h \
	controller/operation/cordon.c \
	controller/operation/cordon.h \
	controller/operation/host_decide.c \
	controller/operation/host_decide.h \
	controller/operation/kinds.c \
	controller/operation/kinds.h \
	controller/operation/ledger.c \
	controller/operation/ledger.h \
	controller/operation/leftovers.c \
	controller/operation/leftovers.h \
	controller/operation/operation_decide.c \
	controller/operation/operation_decide.h \
	controller/operation/operations.c \
	controller/operation/operations.h \
	controller/operation/recovery.c \
	controller/operation/recovery.h \
	controller/operation/standing.c \
	controller/operation/standing.h \
	controller/operation/target.c \
	controller/operation/target.h \
	controller/operation/turn.c \
	controller/operation/turn.h \
	controller/operation/turn_decide.c \
	controller/operation/turn_decide.h \
	controller/operation/turn_view.h
