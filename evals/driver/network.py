"""A network that holds only loopback, so that the CLI can reach nothing but our servers.

A small process keeps the namespace alive and opens listening sockets in it on request. A socket
stays in the namespace where it was made, so the caller serves on it without leaving its own.
"""

from __future__ import annotations

import functools
import os
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Handler = Callable[..., BaseHTTPRequestHandler]

_KEEPER = """
import socket
channel = socket.socket(fileno=0)
while channel.recv(1):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        socket.send_fds(channel, [b"."], [listener.fileno()])
"""


def _in_new_namespace(*argv: str) -> list[str]:
    as_user = ["--user", "--map-current-user", "--keep-caps"] if os.geteuid() else []
    script = 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"'
    return ["unshare", *as_user, "--net", "sh", "-c", script, "sh", *argv]


@functools.cache
def can_isolate() -> bool:
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        return False
    return subprocess.run(_in_new_namespace("true"), capture_output=True).returncode == 0


class Network:
    """The system's own network. `prefix` is what a command needs in front to run in this one."""

    def __init__(self) -> None:
        self.prefix: list[str] = []
        self._servers: list[ThreadingHTTPServer] = []

    def listen(self) -> socket.socket:
        return socket.create_server(("127.0.0.1", 0))

    def serve(self, handler: Handler) -> str:
        """Serve HTTP on this network's loopback until it is closed, and return the URL."""
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler, bind_and_activate=False)
        server.socket.close()
        server.socket = self.listen()
        server.server_name, server.server_port = server.socket.getsockname()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self._servers.append(server)
        return f"http://127.0.0.1:{server.server_port}"

    def close(self) -> None:
        for server in self._servers:
            server.shutdown()
            server.server_close()


class Isolated(Network):
    def __init__(self) -> None:
        super().__init__()
        self._channel, theirs = socket.socketpair()
        with theirs:
            argv = _in_new_namespace(sys.executable, "-IS", "-c", _KEEPER)
            self._keeper = subprocess.Popen(argv, stdin=theirs.fileno())
        self.listen().close()  # until the keeper answers, it may still be in the system's network
        as_user = ["--user", "--preserve-credentials"] if os.geteuid() else []
        self.prefix = ["nsenter", f"--target={self._keeper.pid}", "--net", *as_user]

    def listen(self) -> socket.socket:
        self._channel.sendall(b".")
        _, (descriptor,), _, _ = socket.recv_fds(self._channel, 1, 1)
        return socket.socket(fileno=descriptor)

    def close(self) -> None:
        super().close()
        self._channel.close()
        self._keeper.wait()
