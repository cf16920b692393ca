"""The shipped alert rules, and the queries of the shipped dashboard."""

import json

import yaml

from harness.paths import SOURCE

MONITORING = SOURCE / "packaging/monitoring"
RULES = [
    rule for group in yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"] for rule in group["rules"]
]
QUERIES = [
    target["expr"].replace("$__rate_interval", "5m")
    for panel in json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    for target in panel["targets"]
]
