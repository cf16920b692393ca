libcontroller_a_SOURCES += \
	controller/enrollment/answer.c \
	controller/enrollment/answer.h \
	controller/enrollment/decide.c \
	controller/enrollment/decide.h \
	controller/enrollment/enrollment.c \
	controller/enrollment/enrollment.h \
	controller/enrollment/expectation.c \
	controller/enrollment/expectation.h \
	controller/enrollment/screen.c \
	controller/enrollment/screen.h \
	controller/enrollment/view.h
