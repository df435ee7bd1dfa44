"""Ruby, with RSpec and Minitest."""

import re
from collections.abc import Iterable, Iterator

from rolling.languages import bodies, ruby_cases, ruby_source
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import Language, Paths, Toolchain
from rolling.languages.results import Signs
from rolling.languages.ruby_runners import Minitest, RSpec
from rolling.languages.ruby_source import METHOD_HEADING, OPERATOR
from rolling.languages.source import WORD, Definition, Function, blanked
from rolling.paths import join_path
from rolling.shell.scripts import in_folder

_METHOD_OR_CLASS = rf"{METHOD_HEADING}|^[ \t]*class (?:\w*::)*(\w+)"
_CLOSING_END = re.compile(r"\n[ \t]*end\Z")
# `require "cart"`, `require_relative "cart"` or `autoload :Cart, "cart"`.
_REQUIRE = re.compile(r"""(?m)^\s*(?:require(_relative)?|autoload\W+\w+,)[ (]+["']([^"'#]+)""")
_REQUIRES_MINITEST = re.compile(r"(?m)^require\W+minitest/(autorun|spec)")
# A Rakefile's `spec` task that depends on other tasks, or has settings of its own.
_CUSTOM_SPEC_TASK = re.compile(
    r"\btask[ (]+(:spec *=>|spec:)"  # task spec: :compile
    r"|RSpec::Core::RakeTask\.new(\(:spec\))? *(do\b|\{)"  # RSpec::Core::RakeTask.new do |task|
    r"|RakeTask\.new[ (](:spec *=>|spec:)"  # RakeTask.new(spec: :compile)
)


class Ruby(Language):
    suffixes = (".rb",)
    runners = (RSpec(), Minitest())
    own_names = r"initialize|to_[sah]|inspect|method_missing|respond_to(_missing)?\??|hash|each"
    browser = r"\bselenium\b|\bjs: true\b|SystemTestCase|type: :system"
    paths = Paths(
        test=r"_(test|spec)\.rb$|(^|/)(tests?|spec)/(.*/)?(test|spec)_[^/]*\.rb$",
        support=r"(^|/)((test|spec|rails)_helpers?|application_system_test_case)\.rb$"
        r"|(^|/)(test|spec)/support/.*\.rb$",
        dependencies=r"(^|/)(Gemfile|[^/]*\.gemspec)$",
        config=r"(^|/)Rakefile$|\.rbs$",
        manifest=r"[^/]+\.gemspec",
    )
    toolchain = Toolchain(
        version_files=(".ruby-version",),
        launchers="ruby|bundle",
        unattended={
            # Spring's server, and Bootsnap's cache, may hold another tree's code.
            "DISABLE_SPRING": "1",
            "DISABLE_BOOTSNAP": "1",
            "RSPEC_RETRY_RETRY_COUNT": "1",
        },
        offline={"BUNDLE_AUTO_INSTALL": "false"},
    )
    call_method = "call"
    constructor = "initialize"
    stub = "raise NotImplementedError"
    syntax = ruby_source.SYNTAX
    signs = Signs(
        environment=(
            r"Bundler::\w+|Could not (?:find gem|locate Gemfile)|bundler: command not found",
            r"Could not find .* in (?:any of the sources|locally installed gems)|Gem::\w+Error",
            r"Don't know how to build task|ActiveRecord::(?:NoDatabase|PendingMigration)Error",
        ),
        imports=(r"cannot load such file -- (\S+)",),
        names=(
            rf"undefined (?:local variable or )?method [`']({WORD}[?!=]?)",
            rf"undefined method [`']({OPERATOR})' for (?!nil)",
            r"uninitialized constant (?:\S+::)?(\w+)",
            r"unknown keywords?: :?(\w+)|does not implement[\w ]*: (\w+[?!=]?)",
        ),
        syntax=(r"\bSyntaxError\b",),
    )

    def definitions(self, text: str) -> Iterator[Definition]:
        return ruby_source.definitions(text)

    def functions(self, text: str) -> Iterator[Function]:
        """Yield each method, operators included, whose `end` has a line to itself."""
        code = blanked(text, self.syntax)
        for definition in ruby_source.definitions(text, _METHOD_OR_CLASS):
            if code.startswith("class", definition.start):
                continue
            heading_end = bodies.after_heading(code, definition, r"def (?:\w+\.)?[^\s(;]+")
            closing = _CLOSING_END.search(code, heading_end, definition.end)
            if heading_end and closing:
                body_start = code.index("\n", heading_end)
                yield from bodies.trimmed(text, definition, body_start, closing.start())

    def is_private(self, text: str, function: Function) -> bool:
        """Say whether a method is marked `private`, or is below a line that says only that."""
        start = function.definition.start
        if text.startswith("private ", start):
            return True
        line_start = text.rfind("\n", 0, start) + 1
        indent = text[line_start:start]
        # The section lasts until `public`, or until the class ends at a line that is indented less.
        line_of_section = rf"\n(?:{indent}(?!public\b).*|\s*?$)"
        open_section = rf"(?m)^{indent}private\s*?$(?:{line_of_section})*\Z"
        return bool(re.search(open_section, text[:start]))

    def imports(self, project: Project, path: str) -> Iterator[str]:
        for relative, name in _REQUIRE.findall(project.text(path)):
            required = join_path(path, "..", name) if relative else name
            yield required.removesuffix(".rb")

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        return ruby_cases.without(path, text, test_ids)

    def guesses(self, project: Project) -> Iterator[Guess]:
        packages = project.folders_with("Gemfile", ".rspec")
        for folder in project.homes(packages, self.suffixes):
            yield from _test_guesses(project, folder)
        if "Gemfile" in project.files:
            yield Guess(Purpose.OPERATION, "install", "bundle install", "Gemfile")

    def project_name(self, project: Project) -> str:
        gemspecs = project.matching(r"[^/]+\.gemspec")
        return gemspecs[0].removesuffix(".gemspec") if gemspecs else ""


def _test_guesses(project: Project, folder: str) -> Iterator[Guess]:
    """Yield a command for a folder's RSpec tests, and one for its Minitest tests."""
    tests = _tests_in(project, folder)
    specs = [path for path in tests if _is_rspec_file(project, path)]
    spec_helper = project.text(join_path(folder, "spec/spec_helper.rb"))
    specs_are_minitest = bool(_REQUIRES_MINITEST.search(spec_helper))

    commands = {}
    if specs and not specs_are_minitest:
        commands["rspec"] = _rspec_command(project, folder)
    if tests and (specs_are_minitest or len(specs) < len(tests)):
        test_folder = "spec" if specs_are_minitest else "test"
        commands["minitest"] = _minitest_command(project, folder, test_folder)

    key = "test"
    for runner, shell in commands.items():
        yield Guess(Purpose.TEST, key, in_folder(folder, shell), "the Ruby tests", runner, folder)
        key = "minitest"  # a second command needs a key of its own


def _tests_in(project: Project, folder: str) -> list[str]:
    """Return the Ruby tests that a command in this folder should run."""
    prefixes: tuple[str, ...] = (folder,)
    if not _has_gemfile(project, folder):
        # Tests in other folders then belong to a tool that is bundled with the project.
        prefixes = (join_path(folder, "test") + "/", join_path(folder, "spec") + "/")
    return [path for path in project.tests if path.endswith(".rb") and path.startswith(prefixes)]


def _is_rspec_file(project: Project, path: str) -> bool:
    return path.endswith("_spec.rb") and RSpec().takes(project.text(path))


def _rspec_command(project: Project, folder: str) -> str:
    if _CUSTOM_SPEC_TASK.search(project.text(join_path(folder, "Rakefile"))):
        return _with_bundler(project, folder, "rake spec")
    if join_path(folder, "bin/rspec") in project.files:
        return "bin/rspec"
    return _with_bundler(project, folder, "rspec")


def _minitest_command(project: Project, folder: str, test_folder: str) -> str:
    if join_path(folder, "bin/rails") in project.files:
        return "bin/rails test"
    if "TestTask" in project.text(join_path(folder, "Rakefile")):
        return _with_bundler(project, folder, "rake test")
    return _with_bundler(project, folder, f"ruby -Ilib -I{test_folder}")


def _with_bundler(project: Project, folder: str, command: str) -> str:
    if _has_gemfile(project, folder):
        return f"bundle exec {command}"
    return command


def _has_gemfile(project: Project, folder: str) -> bool:
    return join_path(folder, "Gemfile") in project.files
