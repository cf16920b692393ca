libcontroller_a_SOURCES += \
	controller/upgrade/answers.c \
	controller/upgrade/answers.h \
	controller/upgrade/certificate.c \
	controller/upgrade/certificate.h \
	controller/upgrade/decide.c \
	controller/upgrade/decide.h \
	controller/upgrade/extension.c \
	controller/upgrade/extension.h \
	controller/upgrade/upgrades.c \
	controller/upgrade/upgrades.h
