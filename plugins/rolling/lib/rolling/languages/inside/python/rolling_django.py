"""Passes the run's arguments to Django's test runner, and makes it recreate the test database."""

# mypy: ignore-errors
import os

import rolling_request as request


def tests_use_real_database():
    """Return whether the settings give a test database the same name as a real one.

    Such a project relies on `--keepdb`, and recreating the database would destroy its data.
    """
    from django.conf import settings

    if not settings.configured:
        return False
    databases = settings.DATABASES.values()
    names = [database.get("NAME") for database in databases]
    real_paths = {os.path.realpath(str(name)) for name in names if name}
    for database in databases:
        test = database.get("TEST") or {}
        name = str(test.get("NAME") or "")
        if name and name != ":memory:" and os.path.realpath(name) in real_paths:
            return True
    return False


def _first_option(argv):
    """Return the index of the first option, or the length of the list if it has none."""
    for index, word in enumerate(argv):
        if word.startswith("-"):
            return index
    return len(argv)


def install_in_commands(management):
    """Have `manage.py test` take the run's words as if they had been typed."""
    run_from_argv = management.BaseCommand.run_from_argv

    def run_with_words(self, argv):
        if len(argv) > 1 and argv[1] == "test" and request.is_for("unittest"):
            # Test labels must be adjacent, and our arguments may be labels or options.
            end = _first_option(argv)
            argv = argv[:end] + request.get("words") + argv[end:]
        return run_from_argv(self, argv)

    management.BaseCommand.run_from_argv = run_with_words


def install_in_runner(runner_module):
    """Make Django's runner continue after a failure, and never keep the test database."""
    runner = runner_module.DiscoverRunner
    build_suite = runner.build_suite
    setup_databases = runner.setup_databases

    def build_whole_suite(self, *args, **kwargs):
        self.failfast = False
        return build_suite(self, *args, **kwargs)

    def setup_new_databases(self, *args, **kwargs):
        if "ROLLING_REQUEST" in os.environ and not tests_use_real_database():
            self.keepdb = False
            self.interactive = False  # or it would ask before it replaces a leftover one
        return setup_databases(self, *args, **kwargs)

    runner.build_suite = build_whole_suite
    runner.setup_databases = setup_new_databases
