libagent_a_SOURCES += \
	agent/enrollment/enroller.c \
	agent/enrollment/enroller.h \
	agent/enrollment/identity.c \
	agent/enrollment/identity.h \
	agent/enrollment/need.c \
	agent/enrollment/need.h \
	agent/enrollment/server_marks.c \
	agent/enrollment/server_marks.h \
	agent/enrollment/signing_request.c \
	agent/enrollment/signing_request.h
