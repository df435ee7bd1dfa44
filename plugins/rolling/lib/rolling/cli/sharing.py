"""The `rolling-map` verbs that take a map to learners, and bring their needs back."""

from argparse import Namespace

from rolling.authoring import origin, packaging, proposals, settings
from rolling.cli.boundary import Reply
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.maps import plugins, resolver
from rolling.views import sharing


def do_settings(args: Namespace) -> Reply:
    repo, market = Repo.find(), origin.find(args.marketplace)
    outcomes, rules = settings.merge(repo.root, resolver.resolve(repo), market)
    return Reply(*sharing.merged(outcomes, rules, market))


def do_package(args: Namespace) -> Reply:
    repo, folder = Repo.find(), args.folder.resolve()
    before = plugins.plugin_at(folder)
    options = packaging.PackageOptions(args.name, args.repo, args.ref, args.version, args.replace)
    plugin = packaging.package(repo, resolver.resolve(repo), folder, options)
    return Reply(*sharing.packaged(plugin, before, packaging.Marketplace.around(folder)))


def do_adopt(args: Namespace) -> Reply:
    repo = Repo.find()
    if args.personal:
        if not (resolver.personal(repo) / "map.md").exists():
            raise Refusal("This clone has no personal map.", "`rolling-map draft` starts a map.")
        lessons = list(packaging.copy_in(repo, resolver.personal(repo), args.replace).lessons)
        return Reply(sharing.FROM_PERSONAL, {"lessons": lessons})
    plugin = packaging.choose(repo, args.plugin)
    return Reply(*sharing.adopted(plugin, packaging.adopt(repo, plugin, args.replace)))


def do_proposals(args: Namespace) -> Reply:
    return Reply(*sharing.proposed(proposals.gather(args.files)))
