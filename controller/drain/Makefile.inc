libcontroller_a_SOURCES += \
	controller/drain/drain.c \
	controller/drain/drain.h \
	controller/drain/node_watch.c \
	controller/drain/node_watch.h \
	controller/drain/volume_watch.c \
	controller/drain/volume_watch.h
