"""The CLI's terminal interface, in a tmux server of its own."""

from __future__ import annotations

import time
from collections.abc import Callable

from evals.driver.model import Model, Step
from evals.driver.session import PATIENCE, HostError, kill_tree


class Terminal:
    def __init__(self, tmux: Callable[..., str], command: list[str], model: Model | None) -> None:
        self._tmux, self.model = tmux, model
        # The pane outlives the CLI, so that a failure can show its last words.
        keep = ["set-option", "-g", "remain-on-exit", "on", ";"]
        size = ["-x", "160", "-y", "60"]
        self._pid = int(tmux(*keep, "new-session", "-d", "-P", "-F", "#{pid}", *size, *command))

    @property
    def screen(self) -> str:
        return self._tmux("capture-pane", "-p", "-J", "-S", "-")

    def press(self, *keys: str) -> None:
        self._tmux("send-keys", *keys)

    def say(self, prompt: str, *script: Step) -> None:
        """Type a line and return at once. `script` is the model's replies, in order."""
        if self.model:
            self.model.script.extend(script)
        self.press("-l", "--", prompt)
        self.wait_for(prompt[:40])
        time.sleep(0.3)  # an Enter that arrives with the text counts as part of a paste
        self.press("Enter")

    def wait_for(self, text: str, seconds: float = PATIENCE) -> str:
        """Return the screen once it shows this text."""
        deadline = time.monotonic() + seconds
        screen = self.screen
        while text not in screen:
            if time.monotonic() > deadline or "Pane is dead" in screen:
                raise HostError(f"{text!r} never appeared on the screen:\n{screen}")
            time.sleep(0.1)
            screen = self.screen
        return screen

    def kill(self) -> None:
        if self._pid:
            kill_tree(self._pid)
            self._pid = 0
