bin_PROGRAMS += ferrulectl
ferrulectl_SOURCES = cli/main.c
ferrulectl_LDADD = libcli.a $(host_libs)

noinst_LIBRARIES += libcli.a
libcli_a_SOURCES = \
	cli/approve.c \
	cli/accept.c \
	cli/adopt.c \
	cli/bootstrap.c \
	cli/check.c \
	cli/checks_view.c \
	cli/checks_view.h \
	cli/commands.h \
	cli/explain.c \
	cli/enroll.c \
	cli/ferrulectl.c \
	cli/ferrulectl.h \
	cli/inspect.c \
	cli/inventory_view.c \
	cli/inventory_view.h \
	cli/local.c \
	cli/local.h \
	cli/logs.c \
	cli/hosts.c \
	cli/hosts_view.c \
	cli/hosts_view.h \
	cli/maintenance.c \
	cli/operations.c \
	cli/reboot.c \
	cli/redirect.c \
	cli/release.c \
	cli/release_order.c \
	cli/release_order.h \
	cli/reset.c \
	cli/reset_identity.c \
	cli/run.c \
	cli/status.c \
	cli/status.h \
	cli/token.c \
	cli/wait.c \
	cli/wait_object.c \
	cli/wait_object.h \
	cli/wipe.c

include cli/common/Makefile.inc
include cli/completion/Makefile.inc
include cli/explain/Makefile.inc
include cli/operations/Makefile.inc

# Under these names, kubectl finds it as `kubectl ferrule`, and asks it for completions.
install-exec-hook:
	cd $(DESTDIR)$(bindir) && rm -f kubectl-ferrule && $(LN_S) ferrulectl kubectl-ferrule
	cd $(DESTDIR)$(bindir) && rm -f kubectl_complete-ferrule && $(LN_S) ferrulectl kubectl_complete-ferrule

uninstall-hook:
	rm -f $(DESTDIR)$(bindir)/kubectl-ferrule $(DESTDIR)$(bindir)/kubectl_complete-ferrule
