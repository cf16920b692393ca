EXTRA_DIST += docs/man/from-markdown.awk docs/reference/cli.md docs/reference/configuration.md

man_MANS = docs/man/ferrulectl.1 docs/man/ferrule-agent.8 docs/man/ferrule-controller.8 docs/man/ferrule-agent.yaml.5
CLEANFILES += $(man_MANS)

make_man_page = $(MKDIR_P) $(@D) && $(AWK) -f $(srcdir)/docs/man/from-markdown.awk -v version=$(VERSION) -v name=$(@F)

docs/man/ferrulectl.1: docs/reference/cli.md docs/man/from-markdown.awk
	$(AM_V_GEN)$(make_man_page) -v part=ferrulectl -v summary='inspect a host, and run a fleet of them' \
		$(srcdir)/docs/reference/cli.md >$@

docs/man/ferrule-agent.8: docs/reference/cli.md docs/man/from-markdown.awk
	$(AM_V_GEN)$(make_man_page) -v part=ferrule-agent -v summary='report a host to Kubernetes, and bootstrap it' \
		$(srcdir)/docs/reference/cli.md >$@

docs/man/ferrule-controller.8: docs/reference/cli.md docs/man/from-markdown.awk
	$(AM_V_GEN)$(make_man_page) -v part=ferrule-controller -v summary='link hosts to Kubernetes Nodes and Machines' \
		$(srcdir)/docs/reference/cli.md >$@

docs/man/ferrule-agent.yaml.5: docs/reference/configuration.md docs/man/from-markdown.awk
	$(AM_V_GEN)$(make_man_page) -v summary='the configuration of ferrule-agent' \
		$(srcdir)/docs/reference/configuration.md >$@

noinst_PROGRAMS = docs/fill-troubleshooting
docs_fill_troubleshooting_SOURCES = docs/fill_troubleshooting.c
docs_fill_troubleshooting_LDADD = libcli.a $(common_libs)

.PHONY: update-troubleshooting
update-troubleshooting: docs/fill-troubleshooting
	$(AM_V_GEN)docs/fill-troubleshooting <$(srcdir)/docs/troubleshooting.md >docs/troubleshooting.tmp
	$(AM_V_at)mv docs/troubleshooting.tmp $(srcdir)/docs/troubleshooting.md
