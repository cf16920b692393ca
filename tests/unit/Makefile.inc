# A test's source is its name with .c. One that needs more than libferrule.a says so below.
EXTRA_DIST += tests/unit/unit.h

unit_tests += \
	tests/unit/test_agent \
	tests/unit/test_base \
	tests/unit/test_bootstrap_data \
	tests/unit/test_bootstrap_decide \
	tests/unit/test_bootstrap_result \
	tests/unit/test_checks \
	tests/unit/test_crds \
	tests/unit/test_enrollment \
	tests/unit/test_explain \
	tests/unit/test_formatting \
	tests/unit/test_heartbeat \
	tests/unit/test_host_decide \
	tests/unit/test_inventory \
	tests/unit/test_kube_body \
	tests/unit/test_kube_config \
	tests/unit/test_launcher \
	tests/unit/test_loop \
	tests/unit/test_machine_contract \
	tests/unit/test_machine_lifecycle \
	tests/unit/test_machine_phase \
	tests/unit/test_plan \
	tests/unit/test_profiles \
	tests/unit/test_provider_decide \
	tests/unit/test_remediation \
	tests/unit/test_reservations \
	tests/unit/test_resolve \
	tests/unit/test_upgrade \
	tests/unit/test_wipe \
	tests/unit/test_yaml

tests_unit_test_agent_LDADD = libagent.a libhost.a $(test_libs)
tests_unit_test_bootstrap_data_LDADD = libagent.a libhost.a $(test_libs)
tests_unit_test_bootstrap_decide_LDADD = libagent.a libhost.a $(test_libs)
tests_unit_test_bootstrap_result_LDADD = libagent.a libhost.a $(test_libs)
tests_unit_test_checks_LDADD = libhost.a $(test_libs) $(LIBS_HOST_LIBS)
tests_unit_test_enrollment_LDADD = libcontroller.a $(test_libs)
tests_unit_test_explain_LDADD = libcli.a $(test_libs)
tests_unit_test_formatting_LDADD = libagent.a libhost.a $(test_libs) $(LIBS_HOST_LIBS)
tests_unit_test_heartbeat_LDADD = libcontroller.a $(test_libs)
tests_unit_test_host_decide_LDADD = libcontroller.a $(test_libs)
tests_unit_test_inventory_LDADD = libhost.a $(test_libs) $(LIBS_HOST_LIBS)
tests_unit_test_launcher_LDADD = libagent.a libhost.a $(test_libs) $(LIBS_HOST_LIBS)
tests_unit_test_machine_contract_LDADD = libcontroller.a $(test_libs)
tests_unit_test_machine_lifecycle_LDADD = libcontroller.a $(test_libs)
tests_unit_test_machine_phase_LDADD = libcontroller.a $(test_libs)
tests_unit_test_plan_LDADD = libcontroller.a $(test_libs)
tests_unit_test_profiles_LDADD = libhost.a $(test_libs) $(LIBS_HOST_LIBS)
tests_unit_test_provider_decide_LDADD = libcontroller.a $(test_libs)
tests_unit_test_remediation_LDADD = libcontroller.a $(test_libs)
tests_unit_test_reservations_LDADD = libcontroller.a $(test_libs)
tests_unit_test_resolve_LDADD = libcontroller.a $(test_libs)
tests_unit_test_resolve_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=rank_compare
tests_unit_test_upgrade_LDADD = libcontroller.a $(test_libs)
tests_unit_test_wipe_LDADD = libagent.a libhost.a $(test_libs)
