"""A throwaway home in which the pinned CLI runs, with nothing of the caller's environment."""

from __future__ import annotations

import contextlib
import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evals import PLUGIN, TOOLS
from evals.driver.model import Model
from evals.driver.network import Isolated, Network, can_isolate
from evals.driver.session import PATIENCE, Approver, HostError, Session
from evals.driver.terminal import Terminal

CLAUDE = TOOLS / "node" / "node_modules" / ".bin" / "claude"
_STREAMS = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
_WATCHED = ["--include-hook-events", "--permission-prompt-tool", "stdio"]
_ROUTE_TO_THE_API = (
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS"),
    *("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"),
)


class Host:
    """One person's Claude Code. Its sessions share a config directory, as theirs would.

    With `key` the model is the real one, over the system's network and the caller's proxy.
    Without, each session has a scripted model, on a network that holds only loopback where the
    system allows that.
    """

    def __init__(self, plugins: Sequence[Path] = (PLUGIN,), key: str | None = None) -> None:
        if not CLAUDE.exists():
            raise HostError("The pinned Claude Code is not installed. Run `.ci/install node`.")
        self.plugins = list(plugins)
        self.live = key is not None
        self._claude = CLAUDE
        self._user: pwd.struct_passwd | None = None
        self._cleanup = contextlib.ExitStack()
        # Not the caller's folder: sockets are made in here, and their paths must be short.
        self.home = Path(tempfile.mkdtemp(prefix="host-", dir="/tmp")).resolve()
        self._cleanup.callback(shutil.rmtree, self.home, ignore_errors=True)
        self.config = self.home / ".claude"
        self.config.mkdir()
        self.network = Isolated() if not self.live and can_isolate() else Network()
        self._cleanup.callback(self.network.close)
        self.env = _environment(self.home, self.config, key or "not-a-key-the-model-is-scripted")
        if self.live:
            for name, value in sorted(os.environ.items()):
                if name.upper() in _ROUTE_TO_THE_API:
                    self.env[name] = value

    def __enter__(self) -> Host:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start(
        self,
        cwd: Path,
        *args: str,
        mode: str = "default",
        resume: str | None = None,
        approve: Approver = lambda prompt: False,
        env: Mapping[str, str] | None = None,
    ) -> Session:
        """Start a new `claude -p` process. `args` are further flags, such as `--model`."""
        model, variables = self._model(env)
        resuming = ["--resume", resume] if resume else []
        flags = ["-p", *_STREAMS, *_WATCHED, *resuming, *args]
        process = subprocess.Popen(
            [*self.network.prefix, *self._command(mode, flags)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            **self._options(cwd, variables),
        )
        session = Session(process, model, approve)
        self._cleanup.callback(session.close)
        self._cleanup.callback(session.kill)
        return session

    def terminal(
        self, cwd: Path, *args: str, mode: str = "default", env: Mapping[str, str] | None = None
    ) -> Terminal:
        """Start the interactive CLI in tmux, past onboarding and the trust dialog."""
        self._trust(cwd)
        model, variables = self._model(env)
        server = [shutil.which("tmux") or "tmux", "-u", "-f", "/dev/null", "-L", uuid.uuid4().hex]

        def tmux(*words: str) -> str:
            done = self.run(*server, *words, cwd=cwd, env=variables)
            if done.returncode:
                raise HostError(f"tmux {' '.join(words)}: {done.stderr}")
            return done.stdout

        terminal = Terminal(tmux, self._command(mode, args), model)
        self._cleanup.callback(terminal.kill)
        terminal.wait_for("\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}")
        return terminal

    def cli(self, *args: str | Path, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
        """Run a subcommand such as `plugin install`. With no server, it idles for 17 s."""
        return self.run(self._claude, *args, cwd=cwd, env=self._model(None)[1])

    def run(
        self, *argv: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Run any command in the CLI's environment and network."""
        return subprocess.run(
            [*self.network.prefix, *argv],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE,
            **self._options(cwd or self.home, env or {}),
        )

    def leave_root(self) -> None:
        """Run as `nobody` from now on, if we are root, to whom bypassPermissions is refused.

        That user may not be able to read this checkout, so the CLI and the plugins are copied
        to `home`. The folder to work in must be put there too.
        """
        if os.geteuid():
            return
        self._user = pwd.getpwnam("nobody")
        self._claude = Path(shutil.copy(CLAUDE, self.home))
        self.plugins = [shutil.copytree(p, self.home / "plugins" / p.name) for p in self.plugins]
        ids = [f"--reuid={self._user.pw_uid}", f"--regid={self._user.pw_gid}", "--clear-groups"]
        self.network.prefix += ["setpriv", *ids]

    def _options(self, cwd: Path, env: Mapping[str, str]) -> dict[str, Any]:
        if self._user:  # the caller may have written there since the last command
            subprocess.run(["chown", "-R", "-h", self._user.pw_name, self.home], check=True)
        return {"cwd": cwd, "env": {**self.env, **env}, "encoding": "utf-8", "errors": "replace"}

    def _command(self, mode: str, flags: Sequence[str]) -> list[str]:
        plugins = [f"--plugin-dir={plugin}" for plugin in self.plugins]
        return [str(self._claude), "--permission-mode", mode, *plugins, *flags]

    def _model(self, env: Mapping[str, str] | None) -> tuple[Model | None, dict[str, str]]:
        if self.live:
            return None, dict(env or {})
        model = Model(self.network)
        return model, {"ANTHROPIC_BASE_URL": model.url, **(env or {})}

    def _trust(self, cwd: Path) -> None:
        file = self.config / ".claude.json"
        known = json.loads(file.read_bytes()) if file.exists() else {}
        known["hasCompletedOnboarding"] = True
        known["customApiKeyResponses"] = {"approved": [self.env["ANTHROPIC_API_KEY"][-20:]]}
        known.setdefault("projects", {})[str(cwd.resolve())] = {"hasTrustDialogAccepted": True}
        file.write_text(json.dumps(known))


def _environment(home: Path, config: Path, key: str) -> dict[str, str]:
    (home / ".gitconfig").write_text("[user]\nname = Learner\nemail = learner@example.com\n")
    scratch = home / "tmp"  # without these the CLI shares folders with every other copy of itself
    scratch.mkdir(mode=0o700)
    programs = [sys.executable, shutil.which("git") or "/usr/bin/git"]
    return {
        **dict.fromkeys(["TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"], str(scratch)),
        "TMUX_TMPDIR": str(scratch),
        "HOME": str(home),
        "PATH": os.pathsep.join([*map(os.path.dirname, programs), "/usr/bin", "/bin"]),
        "SHELL": "/bin/bash",
        "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "ANTHROPIC_API_KEY": key,
        "CLAUDE_CONFIG_DIR": str(config),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
