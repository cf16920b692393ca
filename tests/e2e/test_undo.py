"""A release takes back bootstrap's own changes, and nobody else's."""

import itertools
import json
import random

import pytest
import yaml

from harness import machines
from harness.assignment import RECORDS, Assigner
from harness.preload import preload
from harness.wait import wait_for

SITE_HASH = "$6$site$madeUp"
DATA_HASH = "$6$data$ofTheCluster"
KEYS = "/root/.ssh/authorized_keys"
SITE_FILES = {"/etc/fstab": "site-1\nsite-2\n", KEYS: "site-key-1\nsite-key-2\n", "/etc/replaced": "site\n"}
DATA = "#cloud-config\n" + yaml.safe_dump(
    {
        "write_files": [
            {"path": "/etc/fstab", "content": "ofTheCluster-1\nofTheCluster-2\n", "append": True},
            {"path": "/etc/replaced", "content": "ofTheCluster\n"},
            {"path": "/etc/pki/cluster/ca.key", "content": "ofTheCluster\n"},
        ],
        "users": [
            {"name": "root", "ssh_authorized_keys": ["ofTheCluster-key"]},
            {"name": "old", "hashed_passwd": DATA_HASH, "lock_passwd": False},
            {"name": "added", "passwd": DATA_HASH, "ssh_authorized_keys": ["ofTheCluster-key"], "sudo": "ALL"},
        ],
        "runcmd": ["echo ofTheCluster"],
    }
)


class QuickAssigner(Assigner):
    """Asks the status socket, since an agent that has sent many reports sends only one every two seconds."""

    def report(self):
        return self.host.status().get("assignment", {})


def set_up_site(host):
    for path, text in SITE_FILES.items():
        host.write(path, text)
    host.run("sh", "-c", f"useradd old; usermod --password '{SITE_HASH}' old")


def password_of(host, user):
    return host.run("getent", "shadow", user).stdout.split(":")[1]


def release(assigner):
    """Returns what the agent says that it has left."""
    assigner.order_release()
    report = assigner.wait("Released", "ReleaseFailed")
    assert report["state"] == "Released", report
    assigner.patch(None)
    return report.get("message", "")


def test_what_an_administrator_has_changed_stays_and_is_named(provider, approved_host, api):
    host = approved_host()
    set_up_site(host)
    machines.new_secret(api, "data", DATA)
    provider.add_machine("m1")
    api.wait_condition("FerruleMachine", "m1", "Bootstrapped", "True")
    host.write("/etc/fstab", host.read("/etc/fstab").replace("site-1", "edited") + "later\n")
    host.write(KEYS, host.read(KEYS).replace("site-key-1\n", ""))
    host.write("/etc/replaced", "rewritten\n")
    host.run("usermod", "--password", "$6$new$changed", "old")

    provider.delete_machine("m1")
    (event,) = wait_for(lambda: api.list("Event", fields="reason=ChangesKept"))
    assert [host.read(path) for path in SITE_FILES] == ["edited\nsite-2\nlater\n", "site-key-2\n", "rewritten\n"]
    assert password_of(host, "old") == "$6$new$changed"
    assert all(words in event["message"] for words in ("/etc/fstab", "/etc/replaced", "the password of old"))
    assert [path.read_text() for path in host.path(f"{RECORDS}/removed").iterdir()] == ["site\n"]


def test_no_mount_is_crossed(assigner):
    host = assigner.host
    host.write("/var/data/precious", "data")
    host.write("/var/single", "data")
    set_up_site(host)
    mounts = "mkdir /home/added/data; mount --bind /var/data /home/added/data; mount --bind /var/single /etc/replaced"
    assigner.bootstrap(DATA.replace("echo ofTheCluster", mounts))
    assert "/home/added holds" in release(assigner)
    assert host.read("/var/data/precious") == host.read("/var/single") == "data"
    assert not host.exists("/home/added/.ssh")


def strip_journal_to_the_fields_of_0_1_0(assigner):
    path = assigner.host.path(f"{RECORDS}/{assigner.id}.work/undo.json")
    journal = json.loads(path.read_text())
    kept = ("kind", "name", "value", "mode", "uid", "gid")
    changes = [{key: value for key, value in change.items() if key in kept} for change in journal["changes"]]
    path.write_text(json.dumps({"version": journal["version"], "changes": changes}))


@pytest.mark.parametrize(("folder", "old_journal"), [("/opt/added", False), ("/opt/replaced", False), ("/opt", True)])
def test_a_volume_that_is_mounted_over_a_written_file_keeps_its_own(assigner, folder, old_journal):
    host = assigner.host
    host.write("/opt/replaced/conf", "site")
    own = [f"/var/volume/{name}" for name in ("conf", "added/conf", "replaced/conf")]
    for path in own:
        host.write(path, "data")
    files = [{"path": f"/opt/{name}/conf", "content": "ofTheCluster"} for name in ("added", "replaced")]
    data = {"write_files": files, "runcmd": [f"mount --bind /var/volume {folder}"]}
    assigner.bootstrap("#cloud-config\n" + yaml.safe_dump(data))
    if old_journal:
        strip_journal_to_the_fields_of_0_1_0(assigner)
    assert f"/conf {'was changed' if old_journal else 'stays, since its folder is on another mount'}" in release(
        assigner
    )
    assert [host.read(path) for path in own] == ["data"] * 3


def test_the_datas_password_goes_from_an_account_that_was_renamed_or_unlocked(assigner):
    host = assigner.host
    set_up_site(host)
    assigner.bootstrap(DATA.replace("lock_passwd: false", "lock_passwd: true"))
    host.run("sh", "-ec", "usermod --unlock old; usermod --unlock --login renamed added")
    assert "the user renamed" in release(assigner)
    assert [password_of(host, user) for user in ("old", "renamed")] == [SITE_HASH, "!"]


def test_a_home_that_stays_goes_to_no_other_user(assigner):
    host = assigner.host
    assigner.bootstrap("#cloud-config\nusers: [{name: first}]")
    host.write("/home/first/own", "data")
    release(assigner)
    assert assigner.bootstrap("#cloud-config\nusers: [{name: other}, {name: first}]")["state"] == "Succeeded"
    assert host.run("stat", "--format=%U", "/home/first", "/home/other").stdout.split() == ["first", "other"]


def test_a_long_list_of_what_stays_ends_in_whole_words(assigner):
    paths = [f"/etc/some/long/folder/name-{number}" for number in range(60)]
    assigner.bootstrap("#cloud-config\n" + yaml.safe_dump({"write_files": [{"path": path} for path in paths]}))
    for path in paths:
        assigner.host.write(path, "edited")
    assert release(assigner).endswith("stays; and more, as the host's log says")


def test_a_user_that_bootstrap_did_not_make_stays(assigner):
    host = assigner.host
    assert assigner.bootstrap("#cloud-config\nusers: [{name: ops, uid: 0}]")["state"] == "Failed"
    host.run("useradd", "--create-home", "ops")
    release(assigner)
    assert host.run("id", "-un", "ops").stdout == "ops\n"
    assert host.exists("/home/ops")


class Administrator:
    """Edits a bootstrapped host at random, and keeps track of what must be there after the release."""

    def __init__(self, host, seed):
        self.host, self.random = host, random.Random(seed)
        self.files = {path: text.splitlines() for path, text in SITE_FILES.items()}
        self.modes = {}
        self.password = SITE_HASH

    def word(self):
        return f"admin-{self.random.randrange(10**9)}"

    def edit_lines(self):
        path = self.random.choice(["/etc/fstab", KEYS])
        lines = self.host.read(path).splitlines()
        place = self.random.randrange(len(lines) + 1)
        lines[place : place + self.random.randrange(2)] = [self.word() for _ in range(self.random.randrange(2))]
        if self.random.random() < 0.2:
            self.random.shuffle(lines)
        self.host.path(path).write_text("".join(f"{line}\n" for line in lines))
        self.files[path] = [line for line in lines if "ofTheCluster" not in line]

    def write_file(self):
        path = self.random.choice(
            ["/etc/replaced", "/etc/pki/cluster/ca.key", "/etc/pki/cluster/own", "/home/added/own"]
        )
        self.files[path] = [self.word()]
        self.host.write(path, f"{self.files[path][0]}\n", self.modes.get(path, 0o644))

    def change_mode(self):
        path = self.random.choice(list(SITE_FILES))
        self.modes[path] = self.random.choice([0o640, 0o664])
        self.host.path(path).chmod(self.modes[path])

    def change_password(self):
        self.password = f"$6$admin${self.word()}"
        self.host.run("usermod", "--password", self.password, "old")

    def work(self):
        edits = [self.edit_lines] * 4 + [self.write_file] * 2 + [self.change_mode, self.change_password]
        for edit in self.random.choices(edits, k=self.random.randrange(1, 9)):
            edit()


@pytest.mark.parametrize("seeds", [range(20), range(20, 40)], ids=str)
def test_every_edit_between_bootstrap_and_release_survives(approved_host, api, seeds):
    assigner = QuickAssigner(api, approved_host(start=False))
    host = assigner.host
    host.start_agent("--name", host.name)
    for seed in seeds:
        host.run("rm", "-rf", "/home/added", "/etc/pki/cluster")
        set_up_site(host)
        assert assigner.bootstrap(DATA)["state"] == "Succeeded"
        administrator = Administrator(host, seed)
        administrator.work()
        release(assigner)

        assert {path: host.read(path).splitlines() for path in administrator.files} == administrator.files, seed
        assert {path: host.path(path).stat().st_mode & 0o777 for path in administrator.modes} == administrator.modes, (
            seed
        )
        assert password_of(host, "old") == administrator.password, seed
        assert files_with_secrets(host) == [], seed


def written_files(host):
    """All that differs from the machine's own files, in the layer that takes the host's writes."""
    top = host.writable_layer
    return {f"/{path.relative_to(top)}" for path in top.rglob("*") if path.is_file()}


def files_with_secrets(host):
    return [path for path in written_files(host) if b"ofTheCluster" in host.path(path).read_bytes()]


@pytest.mark.parametrize("job", ["bootstrap", "release"])
def test_a_runner_that_is_killed_at_any_write_leaves_no_secret_and_no_stray_file(approved_host, api, tmp_path, job):
    assigner = QuickAssigner(api, approved_host(start=False))
    host = assigner.host
    set_up_site(host)
    host.start_agent("--name", host.name, env=preload("faulty_calls", tmp_path))
    assigner.bootstrap(DATA)
    assigner.release()
    clean = written_files(host)

    for write in itertools.count(1):
        if job == "bootstrap":
            host.symlink("/run/kill-runner", str(write))
        assigner.bootstrap(DATA)
        if job == "release":
            host.symlink("/run/kill-runner", str(write))
        elif (host.path("/run") / "kill-runner").is_symlink():
            break
        assigner.order_release()
        assigner.wait("Released")
        assigner.patch(None)

        assert files_with_secrets(host) == [], write
        assert {path for path in written_files(host) - clean if not path.endswith(".released")} == set(), write
        assert {path: host.read(path) for path in SITE_FILES} == SITE_FILES, write
        assert (password_of(host, "old"), host.run("id", "added", check=False).returncode) == (SITE_HASH, 1), write
        if (host.path("/run") / "kill-runner").is_symlink():
            break
    assert write > 10
