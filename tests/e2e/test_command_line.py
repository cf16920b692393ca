"""What a user of kubectl expects of ferrulectl."""

import os
import re
import shlex

import pytest

from harness.control_plane import write_kubeconfig
from harness.paths import BUILD, FERRULECTL, SOURCE
from harness.process import run

SCRIPTS = SOURCE / "cli/completion"


@pytest.fixture
def two_hosts(api):
    for name in ("n01", "gpu1"):
        api.new("FerruleHost", name)


def test_the_cluster_is_chosen_as_kubectl_chooses_it(two_hosts, control_plane, api, ferrulectl, kubeconfig, tmp_path):
    context = {"name": "empty", "context": {"cluster": "test", "user": "test", "namespace": "kube-public"}}
    first = write_kubeconfig(tmp_path / "first", {"current-context": "empty", "contexts": [context]})
    merged = {"KUBECONFIG": f"{first}:{kubeconfig}"}
    assert "kube-public" in ferrulectl("hosts", env=merged).stderr
    for arguments in (
        ["--context", "test", "hosts"],
        ["hosts", "--context=test"],
        ["-n", api.namespace, "hosts"],
        [f"-n={api.namespace}", "-o", "wide", "hosts"],
        ["hosts", "--kubeconfig", kubeconfig],
    ):
        assert "2 hosts" in ferrulectl(*arguments, env=merged).stdout


def test_the_wrong_cluster_is_named_as_the_cause(new_control_plane):
    bare = new_control_plane().admin_kubeconfig
    on_operations = ("operations", "wait operation/a", "explain operation/a", "reboot --all", "logs n01")
    for command in ("hosts", "explain n01", "wait machine/m", "approve n01", "adopt --cluster prod", *on_operations):
        result = run(FERRULECTL, *command.split(), "--kubeconfig", bare, check=False)
        assert result.returncode == 1 and re.search("has no (such )?kind", result.stderr), command


def test_it_is_a_kubectl_plugin(two_hosts, kubeconfig, tmp_path):
    for name in ("kubectl-ferrule", "kubectl_complete-ferrule"):
        (tmp_path / name).symlink_to(FERRULECTL)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "KUBECONFIG": str(kubeconfig)}
    assert "2 hosts" in run("kubectl", "ferrule", "hosts", env=env).stdout
    assert run("kubectl", "ferrule", "--help", env=env).stdout.startswith("Usage: kubectl ferrule ")
    assert run("kubectl", "__complete", "ferrule", "explain", "host/g", env=env).stdout == "host/gpu1\n:4\n"


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_needs_a_terminal_that_wants_it(two_hosts, kubeconfig, env, coloured):
    command = [str(FERRULECTL), "hosts", "--kubeconfig", str(kubeconfig)]
    env = {"TERM": "xterm", "NO_COLOR": "", **env}
    shown = run("script", "--quiet", "--return", "--command", shlex.join(command), "/dev/null", env=env).stdout
    assert "2 hosts" in shown and ("\x1b[" in shown) == coloured
    assert "\x1b" not in run(*command, env=env).stdout


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["expalin"], 'did you mean "explain"?'),
        (["maintenance", "stop"], 'as "maintenance stop": did you mean "maintenance start" or'),
        (["host"], 'did you mean "hosts"?'),
        (["explain"], "explain needs host/NAME"),
        (["explain", "node/n01"], '"node" is not host, machine, machinedeployment, cluster or operation'),
        (["wait", "machine/m", "--for", "sale"], "one of running, ready"),
        (["hosts", "--wide"], "unknown option --wide"),
        (["hosts", "machine/m"], '"machine/m" is not a host'),
        (["release", "N 01"], '"N 01" cannot be a name'),
        (["adopt"], "needs --cluster"),
    ],
)
def test_a_mistake_in_the_command_line_is_status_2(arguments, advice):
    result = run(FERRULECTL, *arguments, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert advice in result.stderr


COMPLETIONS = {
    "expl": ["explain"],
    "token c": ["create"],
    "hosts --all": ["--all-namespaces"],
    "hosts -o w": ["wide"],
    "hosts --output=j": ["json"],
    "explain m": ["machine/", "machinedeployment/"],
    "--json explain host/": ["host/gpu1", "host/n01"],
    "approve n": ["n01"],
    "-n kube-public hosts ": [],
    "run update-p": ["update-packages"],
    "run update-packages ": ["gpu1", "n01"],
    "maintenance ": ["start", "end"],
    "maintenance end g": ["gpu1"],
    "logs n01 -u k": ["kubelet.service"],
    "operations ": ["patch"],
    "wait operation/": ["operation/patch"],
}


def test_bash_completes(two_hosts, api, kubeconfig):
    api.new("FerruleOperation", "patch", spec={"hostNames": ["n01"], "reboot": {}})
    assert run(FERRULECTL, "completion", "bash").stdout == (SCRIPTS / "ferrulectl.bash").read_text()
    script = 'source "$0"; for COMP_LINE; do COMP_POINT=${#COMP_LINE}; _ferrulectl; echo "${COMPREPLY[*]}"; done'
    lines = [f"{FERRULECTL} {typed}" for typed in COMPLETIONS]
    result = run("bash", "-c", script, SCRIPTS / "ferrulectl.bash", *lines, env={"KUBECONFIG": str(kubeconfig)})
    assert [line.split() for line in result.stdout.splitlines()] == list(COMPLETIONS.values())


def test_zsh_completes(two_hosts, kubeconfig):
    """Types into a real zsh, in which ferrulectl then prints the words that it was left with."""
    assert run(FERRULECTL, "completion", "zsh").stdout == (SCRIPTS / "_ferrulectl").read_text()
    script = r"""
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell "fpath=($0 \$fpath); autoload compinit; compinit -u -D"
        zpty -w shell 'show() { print -r "<<$BUFFER>>" }; zle -N show; bindkey "^T" show; print $((6 * 7))nd'
        zpty -r shell output '*42nd*'
        zpty -n -w shell $'ferrulectl --json expl\tho\tg\t--kubec\t\C-t'
        zpty -r shell output '*<<ferrulectl*>>*'
        print -r -- $output
    """
    env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "KUBECONFIG": str(kubeconfig), "TERM": "xterm"}
    shown = run("zsh", "-fc", script, SCRIPTS, env=env, timeout=60).stdout
    assert "<<ferrulectl --json explain host/gpu1 --kubeconfig" in shown
