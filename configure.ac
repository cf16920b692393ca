AC_PREREQ([2.69])
AC_INIT([ferrule], [0.2.0])
AC_CONFIG_SRCDIR([lib/base/alloc.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_SED
AC_PROG_MKDIR_P
AC_PROG_LN_S
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([LIBS_COMMON], [libsystemd >= 249 libcurl >= 7.76 jansson >= 2.13 yaml-0.1 zlib libcrypto >= 3
                                  libmicrohttpd >= 0.9.72])
PKG_CHECK_MODULES([LIBS_HOST], [libudev libmnl])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])

dnl FERRULE_TRY_CFLAGS(FLAGS): adds each flag that this compiler takes for this target.
AC_DEFUN([FERRULE_TRY_CFLAGS], [for flag in $1; do
    saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS -Werror $flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([extern int probe;])], [FERRULE_CFLAGS="$FERRULE_CFLAGS $flag"])
    CFLAGS=$saved_CFLAGS
done])

# The field tables reach lists of any element type through one layout, hence no strict aliasing.
FERRULE_CFLAGS="-std=gnu11 -fno-strict-aliasing -fPIE -fstack-protector-strong -Wall -Wextra -Wformat=2 -Wshadow"
FERRULE_CFLAGS="$FERRULE_CFLAGS -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wvla -Wundef"
FERRULE_CFLAGS="$FERRULE_CFLAGS -Wno-missing-field-initializers"
FERRULE_LDFLAGS="-pie -Wl,-z,relro,-z,now,-z,noexecstack -Wl,--as-needed"
FERRULE_TRY_CFLAGS([-fstack-clash-protection -fcf-protection -mbranch-protection=standard])

AS_IF([test "$enable_werror" = yes], [FERRULE_CFLAGS="$FERRULE_CFLAGS -Werror"])
AS_IF([test "$enable_sanitizers" = yes],
      [FERRULE_CFLAGS="$FERRULE_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"],
      [AC_PREPROC_IFELSE([AC_LANG_SOURCE([[
#ifdef _FORTIFY_SOURCE
#error the distribution has chosen a level
#endif
]])], [FERRULE_CFLAGS="$FERRULE_CFLAGS -D_FORTIFY_SOURCE=2"])])
AC_SUBST([FERRULE_CFLAGS])
AC_SUBST([FERRULE_LDFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
