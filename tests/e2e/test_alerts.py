"""The alert rules and the dashboard, as promtool reads them."""

import json

import yaml

from harness.monitoring import MONITORING, QUERIES, RULES
from harness.process import run


def test_the_rules_and_the_dashboards_queries_are_valid(tmp_path):
    rules = [{"record": f"panel:{number}", "expr": query} for number, query in enumerate(QUERIES)]
    (tmp_path / "panels.yaml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    run("promtool", "check", "rules", "--lint-fatal", MONITORING / "alerts.yaml", tmp_path / "panels.yaml")


def of_host(metric, **labels):
    pairs = ",".join(f'{key}="{value}"' for key, value in {"namespace": "metal", "host": "n01", **labels}.items())
    return f"ferrule_host_{metric}{{{pairs}}}"


def condition(kind, status, reason="Any"):
    return of_host("condition", condition=kind, status=status, reason=reason)


def hosts_left(phase):
    return f'ferrule_operation_hosts{{namespace="metal",kind="reboot",phase="{phase}",state="left"}}'


def last_failure(kind):
    return f'ferrule_operation_last_failure_timestamp_seconds{{namespace="metal",kind="{kind}"}}'


ONE, ZERO = "1+0x90", "0+0x90"
LEADER = "ferrule_controller_leader"
DEPTH = 'ferrule_controller_queue_depth{reconciler="host"}'
ERRORS = 'ferrule_controller_reconcile_errors_total{reconciler="host"}'
SILENT, FAULTY = condition("Connected", "False", "HeartbeatLost"), condition("HardwareHealthy", "False")
SITUATIONS = [
    ({of_host("phase", phase="Provisioned"): ONE, DEPTH: ZERO, ERRORS: "5+0x90"}, None),
    ({LEADER: ZERO, DEPTH: "500+0x90"}, "FerruleControllerDown"),
    ({"ferrule_controller_ready": ZERO}, "FerruleControllerCutOff"),
    ({ERRORS: "0+1x90"}, "FerruleWritesFailing"),
    ({DEPTH: "500+0x90"}, "FerruleQueueBacklog"),
    ({SILENT: ONE, of_host("maintenance"): ZERO}, "FerruleHostSilent"),
    ({SILENT: ONE, FAULTY: ONE, of_host("maintenance"): ONE}, None),
    ({FAULTY: ONE, condition("ChecksPassed", "False"): ONE}, "FerruleHardwareFault"),
    ({condition("HardwareHealthy", "True"): ONE, condition("ChecksPassed", "False"): ONE}, "FerruleHostNotReady"),
    ({of_host("phase", phase="Quarantined"): ONE}, "FerruleHostFailed"),
    ({of_host("phase", phase="Provisioning"): ONE}, "FerruleHostStuck"),
    ({condition("KubeletVersionMatches", "False"): ONE}, "FerruleKubeletVersionMismatch"),
    ({of_host("phase", phase="Reserved"): ONE}, "FerruleHostReservedForLong"),
    (
        {condition("Approved", "False", "AwaitingApproval"): ONE, condition("Connected", "False", "NotApproved"): ONE},
        "FerruleHostAwaitsApproval",
    ),
    ({condition("ProfilesApplied", "False", "ProfileRefused"): ONE}, "FerruleProfileRefused"),
    ({condition("ProfilesApplied", "False", "AwaitingProfiles"): ONE}, None),
    ({last_failure("hook"): "4000+0x90"}, "FerruleOperationFailed"),
    ({last_failure("hook"): "600+0x90", last_failure("logs"): "4000+0x90"}, None),
    ({hosts_left("Running"): "3+0x90"}, "FerruleOperationStuck"),
    ({hosts_left("Running"): "3+0x40 2+0x50", hosts_left("Suspended"): ONE, hosts_left("Failed"): ONE}, None),
]


def test_each_trouble_raises_its_own_alert_and_no_other(tmp_path):
    assert {alert for _, alert in SITUATIONS} == {None, *(rule["alert"] for rule in RULES)}
    firing = {"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "80m"}
    tests = [
        {
            "input_series": [{"series": name, "values": values} for name, values in {LEADER: ONE, **series}.items()],
            "promql_expr_test": [
                {**firing, "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else []}
            ],
            "interval": "1m",
        }
        for series, alert in SITUATIONS
    ]
    (tmp_path / "tests.yaml").write_text(json.dumps({"rule_files": [str(MONITORING / "alerts.yaml")], "tests": tests}))
    run("promtool", "test", "rules", tmp_path / "tests.yaml")
