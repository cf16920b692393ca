"""Real clusters on one machine: servers that boot systemd in namespaces. docs/testing.md says what stands in."""
