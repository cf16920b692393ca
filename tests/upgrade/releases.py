"""The two releases that `./dev upgrade` has built, each as its packages would install it."""

import os
from dataclasses import dataclass
from pathlib import Path

from harness.paths import MANIFESTS


@dataclass(frozen=True)
class Release:
    root: Path
    manifests: Path

    def program(self, name):
        return self.root / "usr/bin" / name

    def host_files(self):
        """The programs and hooks that a host gets: {its path: ours}."""
        hooks = [path for path in (self.root / "usr/lib/ferrule").rglob("*") if path.is_file()]
        files = [self.program("ferrule-agent"), self.program("ferrulectl"), *hooks]
        return {f"/{path.relative_to(self.root)}": path for path in files}

    def install(self, host, replacing=None):
        """As a package manager does it: a program that is running keeps its file, which no longer has a name."""
        for path, source in self.host_files().items():
            host.write(path, source.read_bytes(), source.stat().st_mode)
        if replacing:
            for path in replacing.host_files().keys() - self.host_files().keys():
                host.path(path).unlink()
        host.run("rm", "-f", "/usr/local/bin/ferrule-agent", "/usr/local/bin/ferrulectl")  # the harness's links
        host.agent_program = Path("/usr/bin/ferrule-agent")


_OLD = Path(os.environ["FERRULE_OLD_RELEASE"])
OLD = Release(_OLD / "root", _OLD / "source/packaging/kubernetes")
NEW = Release(Path(os.environ["FERRULE_NEW_ROOT"]), MANIFESTS)
