"""The Rallly map, installed from the marketplace, in a repository that has only its remote."""

from support import PROJECT


def test_one_install_brings_the_tutor_and_registers_the_map(host, clone):
    host.plugins = []
    for words in (("marketplace", "add", PROJECT), ("install", "rallly@rollingstart")):
        done = host.cli("plugin", *words)
        assert done.returncode == 0, done.stdout + done.stderr
    clone.commit("Start")
    clone.git("remote", "add", "origin", "https://github.com/acme/shop")
    assert "there is no map" in host.start(clone.root).say("/rolling:start", "I see.").sent
    for url in ("https://github.com/lukevella/rallly.git", "git@github.com:lukevella/rallly.git"):
        clone.git("remote", "set-url", "origin", url)
        sent = host.start(clone.root).say("/rolling:start", "Welcome.").sent
        assert "Scheduling engineer" in sent
        assert "which this clone lacks" in sent
