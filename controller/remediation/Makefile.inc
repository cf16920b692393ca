libcontroller_a_SOURCES += \
	controller/remediation/decide.c \
	controller/remediation/decide.h \
	controller/remediation/judge.c \
	controller/remediation/judge.h \
	controller/remediation/remediations.c \
	controller/remediation/remediations.h \
	controller/remediation/view.h
