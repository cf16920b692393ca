libcontroller_a_SOURCES += \
	controller/endpoints.c \
	controller/endpoints.h \
	controller/metrics/fleet.c \
	controller/metrics/fleet.h \
	controller/metrics/operations.c \
	controller/metrics/operations.h \
	controller/metrics/work.c \
	controller/metrics/work.h
