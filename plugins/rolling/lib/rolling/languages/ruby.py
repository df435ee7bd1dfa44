"""Ruby, with RSpec and Minitest."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rolling.languages import bodies, reports, source
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import (
    INSIDE,
    Language,
    Launch,
    Paths,
    Request,
    Route,
    Runner,
    Toolchain,
    Words,
)
from rolling.languages.results import Run, Signs
from rolling.languages.source import WORD, Definition, Function, Syntax, blanked, cut
from rolling.paths import join_path
from rolling.shell.scripts import in_folder

_STRING = r""""(?:\\.|#\{[^{}\n]*\}|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\'"""
# One whose first line goes on to close a bracket is left as code.
_HEREDOC = r"""<<[~-]?['"]?(?P<tag>[A-Z_]+)\b[^][(){}\n]*\n(?:.*\n){0,400}?[ \t]*(?P=tag)\b"""
_REGEX = r"(?:(?<=[(,~=] )|(?<=\()|(?<=match )|(?<=when ))/(?:\\.|[^/\\\n])+/"
_GROUP = r"[xf]?(?:describe|context|feature)|shared_examples(?:_for)?|shared_context|class"
_CASE = r"[xf]?(?:it|specify|example|scenario)|its|test|it_behaves_like|include_examples"
_BLOCK = rf"^[ \t]*(?:RSpec\.)?({_GROUP}|{_CASE}|def(?= test_))(?=[ (])(?! *=)"
_ANY = "(?:(?! > ).)*"
# The whole suite of a project that has no task to run it.
_EVERY_TEST = (
    'Dir["{test,spec}/**/{test_*,*_test,*_spec}.rb"].sort.each { |f| require File.expand_path(f) }'
)
# In a Rakefile: the task needs others to be done first, or has settings of its own.
_PREPARED_SPECS = (
    r"\btask[ (]+(:spec *=>|spec:)|RSpec::Core::RakeTask\.new(\(:spec\))? *(do\b|\{)"
    r"|RakeTask\.new[ (](:spec *=>|spec:)"
)
_OPERATOR = r"\[\]=?|<=>|===?|=~|<<|>>|\*\*|[-+]@|[<>]=|[-+*/%<>&|^~]"
_SETTER = re.compile(rf"\.({WORD}) *=(?![=~>])|\bdef ({WORD})=")


def _names(text: str) -> Iterator[str]:
    """A method's `?`, `!` or `=` is a part of its name."""
    yield from re.findall(rf"{WORD}(?:[?!](?!=[^=>~]))?", _SETTER.sub(" ", text))
    for setter in _SETTER.finditer(text):
        yield f"{setter[1] or setter[2]}="
    for symbols in re.findall(r"\battr_(?:writer|accessor)\b(.*)", text):
        yield from (f"{name}=" for name in re.findall(rf":({WORD})", symbols))
    for operator in re.findall(rf"\bdef (?:self\.)?({_OPERATOR})", text):
        yield operator
        if operator == "<=>":  # Comparable makes these of it
            yield from ("<", "<=", ">", ">=")
    # RSpec turns the names of these matchers into calls.
    yield from (f"{name}?" for name in re.findall(rf"\bbe_(?:an?_)?({WORD})", text))
    yield from (f"has_{name}?" for name in re.findall(rf"\bhave_({WORD})", text))


class _Runner(Runner):
    hook = "RUBYOPT"

    def prepare(self, request: Request) -> None:
        request.extend("RUBYLIB", str(INSIDE), os.pathsep)  # RUBYOPT cannot hold a space
        request.extend("RUBYOPT", "-rrolling_results")

    def ask(self, request: Request) -> None:
        request.env["ROLLING_RUBY"] = str(request.report)
        if request.launch.route is not Route.HOOK:
            return
        # A word such as TEST=path is for rake itself.
        request.arguments = [word for word in request.words if re.match(r"[A-Z_]+=", word)]
        request.words = [word for word in request.words if word not in request.arguments]
        request.choose(Ruby.suffixes)
        request.env["ROLLING_RUBY_CHOSEN"] = "\n".join(request.chosen)
        request.env["ROLLING_RUBY_WORDS"] = "\n".join(request.words)
        request.env["ROLLING_RUBY_BARE"] = "yes" if _is_bare(request.launch) else ""

    def read(self, run: Run, report: str, output: str) -> None:
        reports.lines(run, report)


def _through(launch: Launch, program: str) -> bool:
    return program in map(posixpath.basename, launch.words)


def _is_bare(launch: Launch) -> bool:
    """A rake task has its own list of files, though its command shows none."""
    return launch.bare and not _through(launch, "rake")


def _only_rake_hears(launch: Launch) -> bool:
    """Whether words go to rake, which would take a path for the name of a task."""
    return _through(launch, "rake") and launch.route is not Route.HOOK


class RSpec(_Runner):
    name = "rspec"
    starts = r"rspec|rake (.* )?spec(:\S+)?"

    def route(self, launch: Launch) -> Route:
        return Route.NONE if _only_rake_hears(launch) else launch.route

    def takes(self, text: str) -> bool:
        return "RSpec" in text or not re.search(r"[Mm]ini[Tt]est|test_helper|\bdef test_", text)

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        """By the last title, since the code that stands for a missing one is no name to RSpec."""
        titles = (re.sub(r" > `.*`$", "", test).rpartition(" > ")[2] for test in tests)
        parts = dict.fromkeys(title.partition("<")[0] for title in titles)  # then an address
        if "" in parts or any("\n" in part for part in parts):
            return words
        return (*words, *(f"--example={part}" for part in parts))


class Minitest(_Runner):
    name = "minitest"
    aliases = ("rails",)
    starts = r"(rake|rails) (.* )?test(:\S+)?|ruby (.* )?-I ?\S*(test|spec)\S*"

    def route(self, launch: Launch) -> Route:
        if _only_rake_hears(launch):
            return Route.NONE
        # The hook narrows the tests that are loaded, and a bare `ruby` loads only what it is given.
        return Route.ARGUMENTS if _is_bare(launch) else launch.route

    def takes(self, text: str) -> bool:
        return not re.search(r"\bRSpec\.|[)}]\.(not_)?to ", text)

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        if _through(launch, "ruby") and launch.route is not Route.HOOK:
            return [(path,) for path in tests]
        return [tuple(tests)]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        names = (re.sub(r"(?a)\W+", ".*", test.partition("#test_")[2]) for test in tests)
        return (*words, f"--name=/^test_([0-9]+_)?({'|'.join(dict.fromkeys(names))})$/")

    def ask(self, request: Request) -> None:
        launch = request.launch
        has_program = any(word.startswith("-e") for word in launch.words)
        if launch.bare and _through(launch, "ruby") and not (request.words or has_program):
            request.add("-e", _EVERY_TEST)
        super().ask(request)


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
    constructor = "initialize"
    stub = "raise NotImplementedError"
    syntax = Syntax(
        comments=r"(?<!\S)#(?!\{).*|(?m:^=begin(?s:.*?)^=end)",
        strings=rf"(?m:{_HEREDOC})|{_STRING}|{_REGEX}",
        heading=r"^[ \t]*(?:\w+ )?def (?:\w+\.)?([^\s(;]+)"
        r"|^[ \t]*(?:class|module) (?:\w*::)*(\w+)",
        names=_names,
    )
    signs = Signs(
        environment=(
            r"Bundler::\w+|Could not (?:find gem|locate Gemfile)|bundler: command not found",
            r"Could not find .* in (?:any of the sources|locally installed gems)|Gem::\w+Error",
            r"Don't know how to build task|ActiveRecord::(?:NoDatabase|PendingMigration)Error",
        ),
        imports=(r"cannot load such file -- (\S+)",),
        names=(
            rf"undefined (?:local variable or )?method [`']({WORD}[?!=]?)",
            rf"undefined method [`']({_OPERATOR})' for (?!nil)",
            r"uninitialized constant (?:\S+::)?(\w+)",
            r"unknown keywords?: :?(\w+)|does not implement[\w ]*: (\w+[?!=]?)",
        ),
        syntax=(r"\bSyntaxError\b",),
    )

    def definitions(self, text: str) -> Iterator[Definition]:
        return _spans(text, self.syntax)

    def functions(self, text: str) -> Iterator[Function]:
        """By their whole names, so with operators, and with `zero?` apart from `zero`."""
        heading = r"^[ \t]*(?:\w+ )?def (?:\w+\.)?([^\s(;]+)|^[ \t]*class (?:\w*::)*(\w+)"
        code = blanked(text, self.syntax)
        for one in _spans(text, self.syntax._replace(heading=heading)):
            at = bodies.after_heading(code, one, r"def (?:\w+\.)?[^\s(;]+")
            ends = re.search(r"\n[ \t]*end\Z", code[at : one.end])
            if at and ends and not code.startswith("class", one.start):
                yield from bodies.trimmed(text, one, code.index("\n", at), at + ends.start())

    def is_private(self, text: str, function: Function) -> bool:
        """A `private` holds until the class ends, which is at a line indented less."""
        start = function.definition.start
        indent = text[text.rfind("\n", 0, start) + 1 : start]
        rest = rf"(?:\n(?:{indent}(?!public\b).*|\s*?$))*\Z"
        return text.startswith("private ", start) or bool(
            re.search(rf"(?m)^{indent}private\s*?${rest}", text[:start])
        )

    def imports(self, project: Project, path: str) -> Iterator[str]:
        pattern = r"""(?m)^\s*(?:require(_relative)?|autoload\W+\w+,)[ (]+["']([^"'#]+)"""
        for relative, name in re.findall(pattern, project.text(path)):
            yield (join_path(path, "..", name) if relative else name).removesuffix(".rb")

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        """A group that is left empty goes too, since its title and its set-up tell of the case."""
        ids = list(test_ids)
        split = (test.partition(" > ") for test in ids)
        examples = [titles for file, _, titles in split if f"/{path}".endswith(f"/{file}")]
        blocks = list(_spans(text, self.syntax._replace(heading=_BLOCK)))
        groups = [block for block in blocks if re.fullmatch(_GROUP, block.name)]
        gone, left = list[Definition](), list[Definition]()
        for case in blocks:
            if case in groups or not all(re.fullmatch(_GROUP, name) for name in case.owners):
                continue
            titles = [_title(text, one) for one in (*groups, case) if _holds(one, [case])]
            shared = max((n for n, o in enumerate(case.owners) if "shared" in o), default=-1)
            example = ".* > " * (shared >= 0) + " > ".join(titles[shared + 1 :])
            method = f"(.*::)?{''.join(titles[-2:-1])}#test_{titles[-1]}"
            named = _any(example, examples) or _any(method, ids)
            (gone if named else left).append(case)
        empty = [g for g in groups if g.owners and _holds(g, gone) and not _holds(g, left)]
        empty = [group for group in empty if not re.match("class|shared", group.name)]
        return cut(text, [block.span for block in gone + empty], "#")

    def guesses(self, project: Project) -> Iterator[Guess]:
        for folder in project.homes(project.folders_with("Gemfile", ".rspec"), self.suffixes):
            yield from _tests(project, folder)
        if "Gemfile" in project.files:
            yield Guess(Purpose.OPERATION, "install", "bundle install", "Gemfile")

    def project_name(self, project: Project) -> str:
        return "".join(project.matching(r"[^/]+\.gemspec")[:1]).removesuffix(".gemspec")


def _spans(text: str, syntax: Syntax) -> Iterator[Definition]:
    # An `@` that begins a line is a variable's, and no decorator.
    return source.definitions(re.sub(r"@(?=\w)", "_", text), syntax)


def _holds(outer: Definition, any_of: list[Definition]) -> bool:
    return any(outer.start <= one.start and one.end <= outer.end for one in any_of)


def _any(pattern: str, names: list[str]) -> bool:
    return any(re.fullmatch(pattern, name, re.S) for name in names)


def _title(text: str, block: Definition) -> str:
    """A pattern for what the runners call a group or a case."""
    code = text[block.start : block.end]
    rest = code.partition(block.name)[2].lstrip(" (")
    if block.name in ("def", "class"):
        return re.escape(re.split(r"[^\w:?!]", rest)[0].removeprefix("test_"))
    if re.match(r"do\b|\{", rest):
        first, second = map(str.strip, [*code.split("\n"), ""][:2])
        line = second if re.search(r"(\bdo|\{)$", first) else first
        return f"(?:`{re.escape(line)}.*`|anonymous)"
    if not (quoted := re.match(rf"({_STRING})(?!\s*[\\+%.])", rest)):
        constant = re.match(r"[A-Z][\w:]*(?=\)? do\b)", rest)
        return rf"(?:\w+::)*{constant[0]}" if constant else _ANY
    parts = re.split(r"#\{.*?\}|\\[ntu]\w*", quoted[1][1:-1])
    title = _ANY.join(re.escape(re.sub(r"\\(.)", r"\1", part)) for part in parts)
    if block.name == "test":
        return re.sub(r"(\\ )+", "_", title)
    more = re.match(r""",\s*["']""", rest[quoted.end() :])
    return f"behaves like {title} > .*" if "behaves" in block.name else title + _ANY * bool(more)


def _tests(project: Project, folder: str) -> Iterator[Guess]:
    """One command for the specs, and one for the tests of Minitest."""
    bundled = join_path(folder, "Gemfile") in project.files
    # Elsewhere, and with no Gemfile, they are the tests of some tool that the project carries.
    places = (
        folder if bundled else (join_path(folder, "test") + "/", join_path(folder, "spec") + "/")
    )
    own = [t for t in project.tests if t.endswith(".rb") and t.startswith(places)]
    specs = [t for t in own if t.endswith("_spec.rb") and RSpec().takes(project.text(t))]
    helper = project.text(join_path(folder, "spec/spec_helper.rb"))
    minitest = re.search(r"(?m)^require\W+minitest/(autorun|spec)", helper)
    rakefile = project.text(join_path(folder, "Rakefile"))
    prefix = "bundle exec " if bundled else ""
    commands = {}
    if specs and not minitest:
        commands["rspec"] = f"{prefix}rspec"
        if re.search(_PREPARED_SPECS, rakefile):
            commands["rspec"] = f"{prefix}rake spec"
        elif join_path(folder, "bin/rspec") in project.files:
            commands["rspec"] = "bin/rspec"
    if own and (minitest or len(specs) < len(own)):
        commands["minitest"] = f"{prefix}ruby -Ilib -I{'spec' if minitest else 'test'}"
        if join_path(folder, "bin/rails") in project.files:
            commands["minitest"] = "bin/rails test"
        elif "TestTask" in rakefile:
            commands["minitest"] = f"{prefix}rake test"
    for key, (runner, shell) in zip(("test", "minitest"), commands.items()):
        yield Guess(Purpose.TEST, key, in_folder(folder, shell), "the Ruby tests", runner, folder)
