"""Our marketplace at a git URL. A local path would not do: its plugins run where they lie."""

import json
import os
import subprocess
from http.server import BaseHTTPRequestHandler

from published import publish

LISTING = ".claude-plugin/marketplace.json"


class Marketplace:
    """The project's plugins, and the sample's map as the plugin `shop`."""

    def __init__(self, host, sample, folder):
        self.host, host.plugins = host, []
        self.project = publish(folder, "1.0.0")
        sample.git("remote", "add", "origin", "git@github.com:acme/shop.git")
        sample.run("rolling-map", "package", folder / "plugins/shop", "--name", "shop")
        listing = json.loads(self.project.read(LISTING))
        listing["plugins"].append({"name": "shop", "source": "./plugins/shop"})
        self.project.commit("Add the shop's map", {LISTING: json.dumps(listing)})
        self.url = host.network.serve(_git_server(folder)) + "/.git"

    def plugin(self, *words, cwd=None):
        done = self.host.cli("plugin", *words, cwd=cwd)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *names):
        self.plugin("marketplace", "add", self.url)
        for name in names:
            self.plugin("install", f"{name}@rollingstart")

    def cached(self, name, version):
        return self.host.config / "plugins/cache/rollingstart" / name / version


def _git_server(folder):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, _, query = self.path.partition("?")
            env = {f"HTTP_{k.upper().replace('-', '_')}": v for k, v in self.headers.items()}
            env.update(PATH=os.environ["PATH"], GIT_HTTP_EXPORT_ALL="1")
            env.update(PATH_TRANSLATED=f"{folder}{path}", QUERY_STRING=query)
            env.update(REQUEST_METHOD=self.command, CONTENT_TYPE=self.headers["Content-Type"] or "")
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            answer = subprocess.check_output(["git", "http-backend"], input=body, env=env)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    return Handler
