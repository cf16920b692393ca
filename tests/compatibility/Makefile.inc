unit_tests += tests/compatibility/test_samples
tests_compatibility_test_samples_LDADD = libagent.a $(host_libs) $(CMOCKA_LIBS)

EXTRA_DIST += tests/compatibility/0.1.0 tests/compatibility/unreleased
