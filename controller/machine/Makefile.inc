libcontroller_a_SOURCES += \
	controller/machine/cluster_decide.c \
	controller/machine/cluster_decide.h \
	controller/machine/contract.c \
	controller/machine/contract.h \
	controller/machine/deletion.c \
	controller/machine/deletion.h \
	controller/machine/gather.c \
	controller/machine/gather.h \
	controller/machine/handover.c \
	controller/machine/handover.h \
	controller/machine/machine_controller.c \
	controller/machine/machine_controller.h \
	controller/machine/machine_decide.c \
	controller/machine/machine_decide.h \
	controller/machine/node_ref.c \
	controller/machine/node_ref.h \
	controller/machine/phase.c \
	controller/machine/phase.h \
	controller/machine/readiness.c \
	controller/machine/readiness.h \
	controller/machine/reference.c \
	controller/machine/reference.h \
	controller/machine/resolver.c \
	controller/machine/resolver.h \
	controller/machine/view.h
