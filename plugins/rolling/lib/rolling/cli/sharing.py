"""The `rolling-map` verbs that distribute a map, and collect feedback from learners' exports."""

from argparse import Namespace

from rolling.authoring import origin, packaging, proposals, settings
from rolling.cli.boundary import Reply
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.maps import plugins, resolver
from rolling.views import sharing


def do_settings(args: Namespace) -> Reply:
    """Add the tutor plugin and permission rules to the project's Claude Code settings."""
    repo = Repo.find()
    marketplace = origin.find(args.marketplace)
    outcomes, rules = settings.merge(repo.root, resolver.resolve(repo), marketplace)
    text, data = sharing.merged(outcomes, rules, marketplace)
    return Reply(text, data)


def do_package(args: Namespace) -> Reply:
    """Make a plugin of this clone's map, or refresh one."""
    repo = Repo.find()
    folder = args.folder.resolve()
    previous = plugins.plugin_at(folder)
    options = packaging.PackageOptions(args.name, args.repo, args.ref, args.version, args.replace)
    plugin = packaging.package(repo, resolver.resolve(repo), folder, options)
    text, data = sharing.packaged(plugin, previous, packaging.Marketplace.around(folder))
    return Reply(text, data)


def do_adopt(args: Namespace) -> Reply:
    """Copy a map plugin, or the personal map, into the repository."""
    repo = Repo.find()
    if args.personal:
        if not (resolver.personal(repo) / "map.md").exists():
            raise Refusal("This clone has no personal map.", "`rolling-map draft` starts a map.")
        map_ = packaging.copy_in(repo, resolver.personal(repo), args.replace)
        return Reply(sharing.FROM_PERSONAL, {"lessons": list(map_.lessons)})
    plugin = packaging.choose(repo, args.plugin)
    map_ = packaging.adopt(repo, plugin, args.replace)
    text, data = sharing.adopted(plugin, map_)
    return Reply(text, data)


def do_proposals(args: Namespace) -> Reply:
    """Group the detours, escalations and failed proofs in learners' exports."""
    text, data = sharing.proposed(proposals.gather(args.files))
    return Reply(text, data)
