"""What cloud-config does to a host, that a release takes it back, and the dry run."""

import base64
import gzip
import json
import stat

import yaml

from harness.assignment import RECORDS, SENTINEL, note
from harness.paths import FERRULECTL, SOURCE
from harness.process import run

HASH = "$6$salt$madeUpForThisTest"


def cloud_config(**keys):
    return "#cloud-config\n" + yaml.safe_dump(keys, sort_keys=False)


def succeed(assigner, data, **fields):
    __tracebackhide__ = True
    report = assigner.bootstrap(data, **fields)
    assert report["reason"] == "Bootstrapped", report


def describe(host, path):
    status = host.path(path).stat()
    return host.path(path).read_bytes(), stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid


def entry(host, database, name):
    return host.run("getent", database, name, check=False).stdout.strip().split(":")


def test_files_are_written_and_taken_back(assigner):
    host = assigner.host
    for name in ("long", "log", "target", "owned"):
        host.write(f"/etc/old/{name}", "o" * 100, 0o640)
    host.run("chown", "daemon:daemon", "/etc/old/owned", "/etc/old/long")
    host.symlink("/etc/old/link", "target")
    host.symlink("/etc/old/dangling", "/etc/new/pointed-at")
    before = {name: describe(host, f"/etc/old/{name}") for name in ("long", "log", "target", "owned")}
    binary = bytes(range(256))
    files = [
        {"path": "/etc/old/long", "content": "x"},
        {"path": "/etc/old/log", "content": "1", "append": True},
        {"path": "/etc/old/log", "content": "2", "append": True, "permissions": "0600"},
        {"path": "/etc/old/link", "content": "through"},
        {"path": "/etc/old/dangling", "content": "made"},
        {"path": "/etc/old/owned", "owner": "root"},
        {"path": "/etc/new/gzip", "encoding": "gzip", "content": gzip.compress(binary)},
        {"path": "/etc/new/base64", "encoding": "b64", "content": base64.encodebytes(binary).decode()},
        {"path": "/etc/new/deep/er/set-id", "owner": "daemon:daemon", "permissions": "6755"},
        {"path": "/opt/shared/numeric", "owner": "1234:5678"},
    ]
    succeed(assigner, cloud_config(write_files=files, runcmd=["touch /opt/shared/theirs"]))

    assert describe(host, "/etc/old/long") == (b"x", 0o644, 0, 0)
    assert describe(host, "/etc/old/log") == (b"o" * 100 + b"12", 0o600, 0, 0)
    assert (host.read("/etc/old/target"), host.read("/etc/new/pointed-at")) == ("through", "made")
    assert describe(host, "/etc/old/owned") == (b"", 0o644, 0, 1)
    assert describe(host, "/etc/new/gzip")[0] == describe(host, "/etc/new/base64")[0] == binary
    assert describe(host, "/etc/new/deep/er/set-id") == (b"", 0o6755, 1, 1)
    assert (host.path("/etc/new/deep").stat().st_uid, host.path("/etc/new/deep").stat().st_mode & 0o777) == (1, 0o755)
    assert describe(host, "/opt/shared/numeric")[2:] == (1234, 5678)

    assigner.release()
    assert {name: describe(host, f"/etc/old/{name}") for name in before} == before
    assert host.run("readlink", "/etc/old/link").stdout == "target\n"
    assert not host.exists("/etc/new")
    assert [path.name for path in host.path("/opt/shared").iterdir()] == ["theirs"]


def test_steps_run_in_cloud_inits_order_and_commands_share_one_shell(assigner):
    host = assigner.host
    host.configure(bootstrap={"environment": {"HTTPS_PROXY": "http://proxy.example.test"}})
    host.restart_agent()
    data = cloud_config(
        runcmd=[
            f"[ -O /etc/early ] && {note('$(stat -c %U /etc/late)')}",
            "cd /var; word=shared",
            "if [ $PWD = /var ]; then",
            note("$word"),
            "fi",
            "cat >/etc/here <<END",
            "$word \\",
            "text",
            "END",
            "false ||",
            "echo \\",
            "continued >>/etc/here",
            ["sh", "-c", 'printf "%s\\n" "$1" >/etc/word', "sh", "it's $word; *"],
            note("$HTTPS_PROXY $(umask)"),
            "setsid sleep 300 &",
        ],
        users=["late"],
        write_files=[{"path": "/etc/late", "owner": "late", "defer": True}, {"path": "/etc/early"}],
        bootcmd=[f"[ ! -e /etc/early ] && {note('$INSTANCE_ID $PWD')}"],
    )
    succeed(assigner, data)
    assert assigner.notes() == [assigner.id, "/", "late", "shared", "http://proxy.example.test", "0022"]
    assert host.read("/etc/here") == "shared text\ncontinued\n"
    assert host.read("/etc/word") == "it's $word; *\n"
    assert host.run("pgrep", "-cx", "sleep").stdout == "1\n"


def test_variables_come_from_the_assignment_and_the_host(assigner):
    words = [
        "ds.meta_data.hostname",
        "ds.meta_data.local_ipv4",
        "ferrule.ports.data.interface",
        "ferrule.disks.etcd.path",
        'ferrule.labels["example.com/rack"]',
    ]
    script = "## template: jinja\n#!/bin/sh\n" + note(" ".join(f"{{{{ {word} }}}}" for word in words))
    ports, disks = [{"name": "data", "interface": "ens1f0"}], [{"name": "etcd", "path": "/dev/sdb"}]
    succeed(assigner, script, ports=ports, disks=disks, labels={"example.com/rack": "010"})
    assert assigner.notes() == [assigner.host.name, "192.0.2.10", "ens1f0", "/dev/sdb", "010"]


def test_users_are_added_and_taken_back(assigner):
    host = assigner.host
    host.run("useradd", "--create-home", "--password", HASH, "old")
    host.run("groupadd", "namesake")
    host.write("/home/old/.ssh/authorized_keys", "own-key", 0o600)
    host.write("/opt/data/keep", "")

    def accounts():
        return [
            sorted(line.split(":")[:2] for line in host.read(f"/etc/{name}").splitlines())
            for name in ("shadow", "group")
        ]

    before = accounts()
    users = [
        {"name": "ops", "gecos": "On call", "groups": "adm, oncall", "shell": "/bin/bash", "uid": 1500, "passwd": HASH,
         "lock_passwd": False, "sudo": "ALL=(ALL) NOPASSWD:ALL", "ssh_authorized_keys": ["key-1", "key-2"]},
        {"name": "old", "shell": "/bin/false", "ssh_authorized_keys": ["key-3"], "sudo": ["a", "b"]},
        {"name": "namesake", "primary_group": "namesake", "homedir": "/opt/data", "plain_text_passwd": "word"},
        {"name": "service", "system": True},
    ]  # fmt: skip
    succeed(assigner, cloud_config(users=users))

    assert entry(host, "passwd", "ops")[4:] == ["On call", "/home/ops", "/bin/bash"]
    assert sorted(host.run("id", "-Gn", "ops").stdout.split()) == ["adm", "oncall", "ops"]
    assert describe(host, "/home/ops/.ssh/authorized_keys")[:3] == (b"key-1\nkey-2\n", 0o600, 1500)
    assert host.run("stat", "-c", "%U %a", "/home/ops/.ssh").stdout == "ops 700\n"
    assert describe(host, "/etc/sudoers.d/90-ferrule-users") == (
        b"ops ALL=(ALL) NOPASSWD:ALL\nold a\nold b\n",
        0o440,
        0,
        0,
    )
    assert (entry(host, "shadow", "ops")[1], entry(host, "shadow", "old")[1]) == (HASH, f"!{HASH}")
    assert entry(host, "shadow", "namesake")[1].startswith("!$")
    assert entry(host, "passwd", "old")[6] != "/bin/false"
    assert host.read("/home/old/.ssh/authorized_keys") == "own-key\nkey-3\n"
    assert not host.exists("/home/service")

    assigner.release()
    assert accounts() == before
    assert host.read("/home/old/.ssh/authorized_keys") == "own-key"
    assert host.exists("/opt/data/keep")
    assert not host.exists("/home/ops")
    assert not host.exists("/etc/sudoers.d/90-ferrule-users")


def test_files_and_groups_may_come_before_their_users(assigner):
    host = assigner.host
    host.run("groupadd", "--gid=4242", "namesake")
    host.write("/etc/skel/.profile", "skeleton")
    users = [{"name": "namesake", "ssh_authorized_keys": ["key"]}, {"name": "own", "groups": "own, team"}]
    files = [
        {"path": "/home/namesake/.ssh/authorized_keys", "content": "first\n"},
        {"path": "/home/own/notes/a"},
        {"path": "/etc/site/b", "owner": "own:team"},
    ]
    succeed(assigner, cloud_config(users=users, write_files=files))
    assert entry(host, "passwd", "namesake")[3] == "4242"
    assert host.read("/home/namesake/.ssh/authorized_keys") == "first\nkey\n"
    assert host.run("stat", "-c", "%U:%G", "/home/own/.profile", "/etc/site/b").stdout == "own:own\nown:team\n"

    assigner.release()
    assert [entry(host, "group", name)[2:3] for name in ("namesake", "own", "team")] == [["4242"], [], []]
    assert not any(host.exists(path) for path in ("/home/own", "/home/namesake", "/etc/site"))


def test_placeholders_for_a_password_never_reach_the_shadow_tools(assigner):
    host = assigner.host
    host.run("sh", "-ec", f"useradd -p '!!' locked; useradd -p '!unprovisioned' open; useradd -p '!{HASH}' hashed")
    host.install("/usr/local/sbin/chpasswd", "exit 1")
    host.install("/usr/local/sbin/usermod", f'{note("$1:$2")}; exec /usr/sbin/usermod "$@"')
    before = describe(host, "/etc/shadow")
    users = [{"name": name, "lock_passwd": False} for name in ("new", "open", "hashed")]
    succeed(assigner, cloud_config(users=[*users, {"name": "locked", "hashed_passwd": "*"}]))
    assert assigner.notes() == ["--unlock:hashed", "--lock:locked"]
    assert [entry(host, "shadow", name)[1] for name in ("new", "hashed", "locked")] == ["!", HASH, "!*"]
    assigner.release()
    assert describe(host, "/etc/shadow") == before


def test_what_is_no_file_is_written_in_place(assigner):
    host = assigner.host
    host.symlink("/etc/systemd/system/masked.service", "/dev/null")
    paths = ["/dev/null", "/etc/systemd/system/masked.service", "/dev/stderr"]
    before = host.run("stat", "-c", "%F %a", "/dev/null", paths[1]).stdout
    succeed(assigner, cloud_config(write_files=[{"path": path, "content": f"<{path}>"} for path in paths]))
    assert "</dev/stderr>" in host.read(f"{RECORDS}/log")
    assigner.release()
    assert host.run("stat", "-c", "%F %a", "/dev/null", paths[1]).stdout == before


def test_the_undo_log_grows_by_a_line_for_each_file_and_survives_a_torn_one(assigner):
    host = assigner.host
    files = [{"path": f"/opt/many/{number % 50}", "content": "x", "append": True} for number in range(200)]
    deepest = {"path": "/opt/many" + f"/{'d' * 40}" * 98}
    written = note("$(grep ^wchar /proc/$PPID/io)")
    assigner.start(cloud_config(write_files=[*files, deepest], runcmd=[written, "sleep infinity"]))
    assigner.wait_note("wchar:")
    assert int(assigner.notes()[1]) < 1_000_000
    host.power_off()
    host.power_on(agent=False)
    with host.path(f"{RECORDS}/{assigner.id}.work/undo.journal").open("a") as journal:
        journal.write('{"generation":1,"ind')
    host.start_agent("--name", host.name)
    assigner.wait("Failed")
    assigner.release()
    assert not host.exists("/opt/many")


def test_links_in_a_users_home_are_not_followed(assigner):
    host = assigner.host
    host.run("useradd", "--create-home", "old")
    host.write("/home/old/.ssh/authorized_keys", "own-key")
    host.write("/opt/other/authorized_keys", "other-key")
    data = cloud_config(users=[{"name": "old", "ssh_authorized_keys": ["key"]}])
    succeed(assigner, data)
    host.run("sh", "-c", "rm -r /home/old/.ssh && ln -s /opt/other /home/old/.ssh")
    assigner.release()

    assert assigner.bootstrap(data)["message"] == "/home/old/.ssh is reached through a symbolic link"
    assert host.read("/opt/other/authorized_keys") == "other-key"


def test_the_time_daemon_gets_its_servers(assigner):
    host = assigner.host
    assigner.host.install("/usr/local/bin/systemctl", note("$1:$2"))
    sources = {"servers": ["a.example.test"], "pools": ["b.example.test"]}
    host.run("rm", "-f", "/usr/sbin/chronyd", "/usr/sbin/ntpd", "/lib/systemd/systemd-timesyncd")
    assert "not installed" in assigner.bootstrap(cloud_config(ntp=sources))["message"]
    assigner.release()

    assigner.host.install("/lib/systemd/systemd-timesyncd", "")
    succeed(assigner, cloud_config(ntp=sources))
    drop_in = host.read("/etc/systemd/timesyncd.conf.d/90-ferrule.conf")
    assert drop_in == "[Time]\nNTP=\nNTP=a.example.test\nNTP=b.example.test\n"
    assigner.release()

    assigner.host.install("/usr/sbin/chronyd", "")
    stock = "pool old.example.test iburst\nsourcedir /etc/chrony/sources.d\nrtcsync\n"
    host.write("/etc/chrony/chrony.conf", stock)
    succeed(assigner, cloud_config(ntp=sources))
    assert host.read("/etc/chrony/chrony.conf") == "rtcsync\npool b.example.test iburst\nserver a.example.test iburst\n"
    assigner.release()
    assert host.read("/etc/chrony/chrony.conf") == stock

    assigner.host.install("/usr/sbin/ntpd", "")
    host.write("/etc/ntp.conf", "")
    host.write("/usr/lib/systemd/system/ntpd.service", "")
    succeed(assigner, cloud_config(ntp={**sources, "ntp_client": "ntp"}))
    assigner.release()
    units = ("systemd-timesyncd", "chrony", "ntpd")
    assert assigner.notes() == [f"{verb}:{unit}.service" for unit in units for verb in ("restart", "try-restart")]


def test_labels_are_restored_where_selinux_is_on(assigner):
    assigner.host.hardware.write("sys/fs/selinux", enforce="1")
    assigner.host.install("/usr/local/sbin/restorecon", note("$1"))
    succeed(assigner, cloud_config(write_files=[{"path": "/etc/new/file"}]))
    assert assigner.notes() == ["/etc/new", "/etc/new/file"]


def dry_run(data, *flags):
    return run(FERRULECTL, "bootstrap", "--dry-run", "-", *flags, input=data, check=False)


def test_the_dry_run_shows_the_steps_but_no_secret(tmp_path):
    data = "## template: jinja\n" + cloud_config(
        runcmd=[f"join --token hush {{{{ ferrule.ports.any.interface }}}} >{SENTINEL}"],
        write_files=[{"path": f"{tmp_path}/key", "content": "hush", "permissions": "0600"}],
        users=[{"name": "ops", "passwd": "hush", "groups": "adm"}],
        ntp={"servers": ["a.example.test"]},
    )
    assert dry_run(data).stdout.splitlines()[1:] == [
        f"  write_files[0]  write {tmp_path}/key (4 bytes, 0600, root:root)",
        "  users[0]        add the user ops; password locked; SSH keys: 0; groups: adm",
        "  ntp             restart the time daemon; servers: a.example.test",
        f"  runcmd[0]       join --token *** ens1f0 >{SENTINEL}",
        f"Success is the file {SENTINEL}.",
    ]
    output = dry_run(data, "--json").stdout
    assert "hush" not in output
    assert [step["kind"] for step in json.loads(output)["steps"]] == ["File", "User", "NTP", "Commands"]
    assert json.loads(dry_run("#!/bin/sh -e\n{{ ds.x }}", "--json").stdout) == {
        "steps": [{"name": "script", "kind": "Script", "interpreter": "/bin/sh -e", "sizeBytes": 23}],
        "successCriterion": "ExitStatus",
        "notes": [{"message": 'variables are filled in only under "## template: jinja"'}],
    }
    assert not (tmp_path / "key").exists()


def test_the_dry_run_shows_commands_as_they_are():
    commands = ["cat <<END\n\tfirst\nEND", "", "echo" + " word" * 2000]
    data = cloud_config(runcmd=commands)
    assert json.loads(dry_run(data, "--json").stdout)["steps"][0]["commands"] == commands
    assert [line.split() for line in dry_run(data).stdout.splitlines()[1:5]] == [
        ["runcmd[0]", "cat", "<<END"],
        ["first"],
        ["END"],
        ["runcmd[1]"],
    ]


def test_the_dry_run_shows_what_happens_to_disks():
    data = (SOURCE / "tests/fuzz/inputs/cloud_config/disks").read_text()
    disk, rest = "/dev/disk/by-id/sample-etcd", "unless it is so already; anything else there"
    assert [" ".join(line.split()) for line in dry_run(data).stdout.splitlines()[1:5]] == [
        f"disk_setup[0] partition {disk} (gpt, 40%, 60%), {rest} is DESTROYED",
        f"fs_setup[0] make ext4 on {disk} (partition 1, label etcd), {rest} is an error; options: -m, 0",
        f"fs_setup[1] make xfs on {disk}.2 (partition any), {rest} is an error",
        "mounts[0] mount LABEL=etcd on /var/lib/etcd (auto, defaults)",
    ]
    output = dry_run(data, "--json").stdout
    assert "hush" not in output
    assert [step["kind"] for step in json.loads(output)["steps"]][:4] == [
        "PartitionTable",
        *["FileSystem"] * 2,
        "Mount",
    ]


def test_the_dry_run_names_what_is_wrong(tmp_path):
    result = dry_run("## template: jinja\n#cloud-config\nruncmd: ['{{ nope }}']")
    assert (result.returncode, result.stdout) == (1, "")
    assert ":3: unknown variable" in result.stderr

    (tmp_path / "huge").write_bytes(gzip.compress(b"#" * 5_000_000))
    assert "unpacks to more than" in run(FERRULECTL, "bootstrap", "--dry-run", tmp_path / "huge", check=False).stderr
    assert run(FERRULECTL, "bootstrap", tmp_path / "huge", check=False).returncode == 2
