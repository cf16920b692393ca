libhost_a_SOURCES += \
	agent/cloud_config/arrange.c \
	agent/cloud_config/arrange.h \
	agent/cloud_config/cloud_config.c \
	agent/cloud_config/cloud_config.h \
	agent/cloud_config/data.c \
	agent/cloud_config/data.h \
	agent/cloud_config/disk_setup.c \
	agent/cloud_config/entries.c \
	agent/cloud_config/entries.h \
	agent/cloud_config/keys.h \
	agent/cloud_config/mask.c \
	agent/cloud_config/mask.h \
	agent/cloud_config/mounts.c \
	agent/cloud_config/nearest.c \
	agent/cloud_config/nearest.h \
	agent/cloud_config/parse.c \
	agent/cloud_config/parse.h \
	agent/cloud_config/storage.c \
	agent/cloud_config/storage.h \
	agent/cloud_config/template.c \
	agent/cloud_config/template.h \
	agent/cloud_config/users.c \
	agent/cloud_config/variables.c \
	agent/cloud_config/variables.h \
	agent/cloud_config/write_files.c
