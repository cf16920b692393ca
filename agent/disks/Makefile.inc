libagent_a_SOURCES += \
	agent/disks/block.c \
	agent/disks/block.h \
	agent/disks/layout.c \
	agent/disks/layout.h \
	agent/disks/lock.c \
	agent/disks/lock.h \
	agent/disks/lvm_text.c \
	agent/disks/lvm_text.h \
	agent/disks/ranges.c \
	agent/disks/ranges.h \
	agent/disks/stack.c \
	agent/disks/stack.h \
	agent/disks/users.c \
	agent/disks/users.h \
	agent/disks/wipe.c \
	agent/disks/wipe.h \
	agent/disks/zeroing.c \
	agent/disks/zeroing.h
