libagent_a_SOURCES += \
	agent/disks/block.c \
	agent/disks/block.h \
	agent/disks/lock.c \
	agent/disks/lock.h \
	agent/disks/users.c \
	agent/disks/users.h
