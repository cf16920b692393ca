# Prometheus alert rules for ferrule-controller. docs/monitoring.md says how to scrape it.
groups:
  - name: ferrule-controller
    rules:
      - alert: FerruleControllerDown
        expr: absent(ferrule_controller_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No ferrule-controller is leading.
          description: Running Nodes are not affected, but no host is claimed, linked or released, and no host alert can fire.
      - alert: FerruleControllerCutOff
        expr: ferrule_controller_ready == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: ferrule-controller cannot watch the API server.
          description: The /readyz of {{ $labels.instance }} says why.
      - alert: FerruleWritesFailing
        expr: sum by (reconciler) (increase(ferrule_controller_reconcile_errors_total[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.reconciler }} reconciler's writes keep failing.
          description: The controller's log names the object and the API server's answer.
      - alert: FerruleQueueBacklog
        expr: ferrule_controller_queue_depth > 100 and ignoring (reconciler) ferrule_controller_leader == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.reconciler }} reconciler is not keeping up.
          description: See whether the API server is slow, or the controller is short of CPU.

  - name: ferrule-hosts
    rules:
      - alert: FerruleHostSilent
        expr: |
          max by (namespace, host) (ferrule_host_condition{condition="Connected", status="False", reason!="NotApproved"})
            unless on (namespace, host) ferrule_host_maintenance == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The agent of {{ $labels.host }} is not connected.
          description: &explain ferrulectl explain -n {{ $labels.namespace }} host/{{ $labels.host }}
      - alert: FerruleHardwareFault
        expr: |
          max by (namespace, host) (ferrule_host_condition{condition="HardwareHealthy", status="False"})
            unless on (namespace, host) ferrule_host_maintenance == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A hardware check fails on {{ $labels.host }}.
          description: *explain
      - alert: FerruleHostNotReady
        # A silent agent or faulty hardware has an alert of its own.
        expr: |
          max by (namespace, host) (ferrule_host_condition{condition="ChecksPassed", status="False"})
            and on (namespace, host) ferrule_host_condition{condition="HardwareHealthy", status="True"}
            unless on (namespace, host) ferrule_host_maintenance == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A check fails on {{ $labels.host }}.
          description: *explain
      - alert: FerruleHostFailed
        expr: max by (namespace, host, phase) (ferrule_host_phase{phase=~"Failed|Quarantined"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} is {{ $labels.phase }}."
          description: *explain
      - alert: FerruleHostStuck
        expr: max by (namespace, host, phase) (ferrule_host_phase{phase=~"Provisioning|Releasing"})
        for: 45m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} has been {{ $labels.phase }} for 45 minutes."
          description: *explain
      - alert: FerruleKubeletVersionMismatch
        expr: max by (namespace, host) (ferrule_host_condition{condition="KubeletVersionMatches", status="False"})
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The kubelet on {{ $labels.host }} has not had its Machine's version for an hour.
          description: *explain
      - alert: FerruleHostReservedForLong
        expr: max by (namespace, host) (ferrule_host_phase{phase="Reserved"})
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.host }} has been reserved for an hour, and its group has not claimed it."
          description: *explain
      - alert: FerruleHostAwaitsApproval
        expr: max by (namespace, host) (ferrule_host_condition{condition="Approved", reason=~"AwaitingApproval|OtherKeyWaiting"})
        for: 1h
        labels: {severity: info}
        annotations:
          summary: A key for {{ $labels.host }} waits for approval.
          description: *explain
      - alert: FerruleProfileRefused
        # One for the namespace, since a bad profile is refused by every host at once.
        expr: count by (namespace) (ferrule_host_condition{condition="ProfilesApplied", reason="ProfileRefused"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} hosts in {{ $labels.namespace }} have refused a profile."
          description: kubectl -n {{ $labels.namespace }} get ferrulehostprofiles -o wide

  - name: ferrule-operations
    rules:
      - alert: FerruleOperationFailed
        # A failed operation stays as a record, so this ends by itself. Who asks for logs sees the failure at once.
        expr: time() - max by (namespace, kind) (ferrule_operation_last_failure_timestamp_seconds{kind!="logs"}) < 3600
        labels: {severity: warning}
        annotations:
          summary: A {{ $labels.kind }} operation in {{ $labels.namespace }} has failed.
          description: &operations ferrulectl operations -n {{ $labels.namespace }}
      - alert: FerruleOperationStuck
        # By default a host fails after an hour, which also counts as progress.
        expr: |
          max by (namespace, kind) (
            ferrule_operation_hosts{phase=~"Pending|Running", state="left"} > 0
              and changes(ferrule_operation_hosts[5m]) == 0)
        for: 70m
        labels: {severity: warning}
        annotations:
          summary: No host of a {{ $labels.kind }} operation in {{ $labels.namespace }} has ended for over an hour.
          description: *operations
