libcli_a_SOURCES += \
	cli/common/command.c \
	cli/common/command.h \
	cli/common/holds.c \
	cli/common/holds.h \
	cli/common/interrupts.c \
	cli/common/interrupts.h \
	cli/common/near_miss.c \
	cli/common/near_miss.h \
	cli/common/output.c \
	cli/common/output.h \
	cli/common/subject.c \
	cli/common/subject.h
