"""What can be going on at a host during an upgrade.

A story starts on the old release, with a host that has asked to enroll. Each `yield` waits for one half of the
upgrade: the agents, or the manifests and the controller.
"""

PROVISIONED = "Available Provisioning Provisioned Releasing Available"
FAILED = "Available Provisioning Failed Releasing Available"
ONCE = "prepare data release"


def provision(subject, **spec):
    subject.approve()
    subject.create_machine(**spec)
    subject.wait_running()


def start_and_hold(subject, step):
    subject.approve()
    subject.hold(step)
    subject.create_machine()
    subject.wait_step(step)


def pending(subject):
    subject.wait_phase("Pending")
    yield
    yield
    provision(subject)
    subject.release()
    subject.assert_history(PROVISIONED, ONCE)


def bootstrapped_midway(subject):
    subject.approve()
    yield
    subject.create_machine()
    subject.wait_running()
    yield
    subject.release()
    subject.assert_history(PROVISIONED, ONCE)


def preparing(subject):
    start_and_hold(subject, "prepare")
    yield
    yield
    subject.resume("prepare")
    subject.wait_running()
    subject.release()
    subject.assert_history(PROVISIONED, ONCE)


def running(subject):
    start_and_hold(subject, "data")
    yield
    yield
    subject.resume("data")
    subject.wait_running()
    subject.release()
    subject.assert_history(PROVISIONED, ONCE)


def running_then_failing(subject):
    start_and_hold(subject, "data")
    yield
    yield
    subject.fail("data")
    subject.resume("data")
    assert subject.wait_phase("Failed")["status"]["lastFailure"]["exitStatus"] == 7
    subject.release()
    subject.assert_history(FAILED, ONCE)


def running_then_deleted(subject):
    start_and_hold(subject, "data")
    yield
    yield
    assert subject.is_in_step("data")
    subject.release()
    assert not subject.is_in_step("data")
    subject.assert_history("Available Provisioning Releasing Available", ONCE)


def provisioned(subject):
    provision(subject)
    yield
    yield
    subject.release()
    subject.assert_history(PROVISIONED, ONCE)


def failed(subject):
    subject.approve()
    subject.fail("data")
    subject.create_machine()
    before = subject.wait_phase("Failed")["status"]["lastFailure"]
    yield
    yield
    subject.delete_machine()
    after = subject.wait_released()["status"]["lastFailure"]
    for key in ("assignmentID", "time", "reason", "exitStatus"):
        assert after[key] == before[key]
    subject.assert_history(FAILED, ONCE)


def released_midway(subject):
    provision(subject)
    yield
    subject.release()
    yield
    subject.assert_history(PROVISIONED, ONCE)


def releasing(subject):
    provision(subject)
    subject.hold("release")
    subject.delete_machine()
    subject.wait_step("release")
    yield
    yield
    subject.resume("release")
    subject.wait_released()
    subject.assert_history(PROVISIONED, ONCE)


def rebooting(subject):
    provision(subject, cleanup="Reboot")
    subject.delete_machine()
    subject.wait_step("reboot")
    yield
    yield
    subject.host.reboot()
    subject.wait_released()
    subject.assert_history(PROVISIONED, f"{ONCE}( reboot)+")  # an agent that starts in the old boot asks again


def quarantined(subject):
    provision(subject)
    subject.fail("release")
    subject.delete_machine()
    subject.wait_phase("Quarantined")
    yield
    yield
    subject.wait_phase("Quarantined")
    subject.fix("release")
    subject.host.restart_agent()  # by now, its next try may be minutes away
    subject.wait_released()
    phases = "Available Provisioning Provisioned Releasing Quarantined( Releasing)? Available"
    subject.assert_history(phases, f"{ONCE}( release)+")


STORIES = [
    quarantined,
    pending,
    bootstrapped_midway,
    preparing,
    running,
    running_then_failing,
    running_then_deleted,
    provisioned,
    failed,
    released_midway,
    rebooting,
    releasing,
]
