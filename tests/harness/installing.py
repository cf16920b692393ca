"""For the hooks of the stage `kubernetes` on a confined host: programs that only tell their version and take notes."""

from __future__ import annotations

from harness.api import Object
from harness.assignment import Assigner, note
from harness.mirror import PROGRAMS
from harness.paths import SOURCE

HOOKS = "/usr/lib/ferrule/hooks/kubernetes.d"
JOIN = "#!/bin/sh\nkubeadm join\n"


def program_text(name: str, version: str) -> str:
    """It also runs /opt/on-NAME, with its arguments and VERSION set."""
    return f"""#!/bin/sh
case "$1 $2" in
'version '* | '--version ') exec echo {name} {version} ;;
'config images') exec echo registry.example.test/pause:3.10 ;;
esac
case "$*" in *--help) printf 'preflight\\naddon  Upgrade\\n'; exit ;; esac
echo "{name}-{version} $*" | tr ' ' : >>/var/test-journal
[ ! -x /opt/on-{name} ] || VERSION={version} exec /opt/on-{name} "$@"
"""


def prepare_host(assigner: Assigner, *, with_runtime: bool = True) -> None:
    """The shipped hooks, on a host that has none of the machine's own Kubernetes or repositories."""
    host = assigner.host
    source = SOURCE / "firmware-hooks/kubernetes.d"
    for path in filter(lambda each: each.is_file(), source.rglob("*")):
        host.write(f"{HOOKS}/{path.relative_to(source)}", path.read_bytes(), 0o755)
    names = ",".join([*PROGRAMS, "containerd", "crio", "cri-dockerd"])
    host.run("bash", "-c", f"rm -rf /usr/{{,local/}}{{,s}}bin/{{{names}}} /etc/apt/sources.list* /etc/containerd")
    host.run("sh", "-c", "grep -rlsi proxy /etc/apt/apt.conf.d | xargs -r rm")
    host.install("/usr/local/sbin/systemctl", '[ "$1" != cat ] || test -e "/usr/lib/systemd/system/$2"')
    for name in ("modprobe", "sysctl"):
        host.install(f"/usr/local/sbin/{name}", note(name))
    if with_runtime:
        host.install("/usr/local/bin/containerd", "true")


def bootstrap(assigner: Assigner, version: str, data: str = JOIN, **kubernetes: str) -> Object:
    __tracebackhide__ = True
    assigner.set_data(data)
    order = {"secretName": "bootstrap-data", "timeoutSeconds": 120, "kubernetes": kubernetes}
    assigner.assign(bootstrap=order, version=version)
    return assigner.wait("Succeeded", "Failed")


def versions(assigner: Assigner) -> list[str]:
    """Of the programs that the host has."""
    script = "; ".join(f"{name} version 2>/dev/null" for name in PROGRAMS)
    return assigner.host.run("sh", "-c", script, check=False).stdout.split()[1::2]


def log(assigner: Assigner) -> str:
    return assigner.host.read("/var/lib/ferrule/assignments/log")
