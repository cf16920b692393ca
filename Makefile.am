# Each folder's Makefile.inc adds to these lists.
bin_PROGRAMS =
noinst_LIBRARIES =
unit_tests =
EXTRA_DIST = CHANGELOG.md LICENSE README.md
CLEANFILES =

AM_CPPFLAGS = -include config.h -I$(top_srcdir) $(LIBS_COMMON_CFLAGS) $(LIBS_HOST_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = $(FERRULE_CFLAGS)
AM_LDFLAGS = -pthread $(FERRULE_LDFLAGS)
ARFLAGS = cr

# What every program and unit test links last.
common_libs = libferrule.a $(LIBS_COMMON_LIBS)
test_libs = $(common_libs) $(CMOCKA_LIBS)
# For a unit test that names no libraries of its own.
LDADD = $(test_libs)

include lib/Makefile.inc
include agent/Makefile.inc
include cli/Makefile.inc
include controller/Makefile.inc
include firmware-hooks/Makefile.inc
include docs/Makefile.inc
include packaging/Makefile.inc
include systemd/Makefile.inc
include tests/compatibility/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/simulation/Makefile.inc
include tests/unit/Makefile.inc
include udev/Makefile.inc

if HAVE_CMOCKA
check_PROGRAMS = $(unit_tests)
TESTS = $(unit_tests)
else
check-local:
	@echo "the unit tests need cmocka: install it and run configure again" >&2; exit 1
endif
