"""The shipped hook with a real lldpd at both ends of a cable."""

import json

import pytest

from harness.process import run
from harness.wait import wait_for

pytestmark = pytest.mark.long

# The inventory lists only ports that have a device, and a veth has none.
GIVE_PORT_A_DEVICE = """
mkdir -p /run/port/device
cd /sys/devices/virtual/net/eno1
cp address ifindex mtu type uevent /run/port
mount --bind /run/port .
"""


def start_lldpd(server, port):
    server.write("/etc/lldpd.d/test.conf", f"configure system interface pattern {port}\nconfigure lldp tx-interval 1\n")
    server.shell(f"ip link set {port} up; systemctl unmask lldpd.service; systemctl start lldpd.service")


def test_a_port_shows_the_switch_port_that_it_is_cabled_to(lab):
    host, switch = lab.new_server("cabled"), lab.new_server("leaf1")
    try:
        for server in (host, switch):
            server.wait_booted()
        far_end = f"peer name swp7 address 02:00:00:00:01:07 netns {switch.pid}"
        run("ip", "-batch", "-", input=f"link add eno1 netns {host.pid} type veth {far_end}\n")
        switch.write("/etc/lldpd.d/names.conf", "configure lldp portidsubtype ifname\n")
        start_lldpd(switch, "swp7")
        start_lldpd(host, "eno1")
        wait_for(lambda: "swp7" in host.shell("lldpcli show neighbors"), what="the first LLDP frame")

        host.shell(f"{GIVE_PORT_A_DEVICE}\nsystemctl restart ferrule-agent.service")

        neighbor = wait_for(lambda: json.loads(host.shell("ferrulectl inspect --json"))["nics"][0]["neighbor"])
        chassis = json.loads(switch.shell("lldpcli -f json show chassis"))["local-chassis"]["chassis"]["leaf1"]
        assert neighbor == {"chassis": chassis["id"]["value"], "port": "swp7", "systemName": "leaf1"}
        assert "to leaf1, port swp7 (eno1)" in host.shell("ferrulectl inspect")
    finally:
        for server in (host, switch):
            lab.discard(server)
