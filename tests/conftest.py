import os

import pytest

pytest.register_assert_rewrite("harness")
pytest_plugins = ["harness.fixtures", "harness.enrollment", "harness.provider_site", "harness.standalone"]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    fail_if_skipped_in_ci((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_if_skipped_in_ci((yield).get_result())


def fail_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI nothing may be skipped. {report.longrepr}"
