noinst_LIBRARIES += libbootstrap.a
libbootstrap_a_SOURCES = \
	agent/bootstrap/data/cloud_config.c \
	agent/bootstrap/data/cloud_config.h \
	agent/bootstrap/data/data.c \
	agent/bootstrap/data/data.h \
	agent/bootstrap/data/template.c \
	agent/bootstrap/data/template.h \
	agent/bootstrap/data/users.c \
	agent/bootstrap/data/variables.c \
	agent/bootstrap/data/variables.h \
	agent/bootstrap/data/write_files.c \
	agent/bootstrap/decide.c \
	agent/bootstrap/decide.h \
	agent/bootstrap/job.c \
	agent/bootstrap/job.h \
	agent/bootstrap/launcher.c \
	agent/bootstrap/launcher.h \
	agent/bootstrap/log_sender.c \
	agent/bootstrap/log_sender.h \
	agent/bootstrap/mask.c \
	agent/bootstrap/mask.h \
	agent/bootstrap/provisioner.c \
	agent/bootstrap/provisioner.h \
	agent/bootstrap/record.c \
	agent/bootstrap/record.h \
	agent/bootstrap/runner/appended.c \
	agent/bootstrap/runner/appended.h \
	agent/bootstrap/runner/bootstrap.c \
	agent/bootstrap/runner/cluster_files.c \
	agent/bootstrap/runner/cluster_files.h \
	agent/bootstrap/runner/disks.c \
	agent/bootstrap/runner/disks.h \
	agent/bootstrap/runner/files.c \
	agent/bootstrap/runner/files.h \
	agent/bootstrap/runner/files_undo.c \
	agent/bootstrap/runner/files_undo.h \
	agent/bootstrap/runner/journal.c \
	agent/bootstrap/runner/journal.h \
	agent/bootstrap/runner/ntp.c \
	agent/bootstrap/runner/ntp.h \
	agent/bootstrap/runner/release.c \
	agent/bootstrap/runner/run.c \
	agent/bootstrap/runner/run.h \
	agent/bootstrap/runner/runner.c \
	agent/bootstrap/runner/runner.h \
	agent/bootstrap/runner/shell.c \
	agent/bootstrap/runner/shell.h \
	agent/bootstrap/runner/snapshot.c \
	agent/bootstrap/runner/snapshot.h \
	agent/bootstrap/runner/undo.c \
	agent/bootstrap/runner/undo.h \
	agent/bootstrap/runner/units.c \
	agent/bootstrap/runner/units.h \
	agent/bootstrap/runner/users.c \
	agent/bootstrap/runner/users.h \
	agent/bootstrap/runner/users_undo.c \
	agent/bootstrap/runner/users_undo.h \
	agent/bootstrap/runner/verdict.c \
	agent/bootstrap/runner/verdict.h \
	agent/bootstrap/runner/workplace.c \
	agent/bootstrap/runner/workplace.h \
	agent/bootstrap/settings.c \
	agent/bootstrap/settings.h

releasehooksdir = $(prefix)/lib/ferrule/hooks/release.d
dist_releasehooks_SCRIPTS = \
	agent/bootstrap/release.d/40-kubeconfig-copies \
	agent/bootstrap/release.d/50-k0s \
	agent/bootstrap/release.d/50-k3s-rke2 \
	agent/bootstrap/release.d/50-kubeadm
