"""Running tests with RSpec and Minitest, through the hook in `inside/rolling_results.rb`."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence

from rolling.languages import reports, ruby_source, statements
from rolling.languages.launch import INSIDE, Launch, Request, Route, Words
from rolling.languages.protocols import Runner
from rolling.languages.recorders import Detail, RecordingRequest
from rolling.languages.results import Run

# A Ruby program that loads the whole suite, for a project that has no task to run it.
_LOAD_EVERY_TEST = (
    'Dir["{test,spec}/**/{test_*,*_test,*_spec}.rb"].sort.each { |f| require File.expand_path(f) }'
)
_RAKE_VARIABLE = re.compile(r"[A-Z_]+=")  # TEST=test/cart_test.rb
_LOOKS_LIKE_MINITEST = re.compile(r"[Mm]ini[Tt]est|test_helper|\bdef test_")
_LOOKS_LIKE_RSPEC = re.compile(r"\bRSpec\.|[)}]\.(not_)?to ")  # expect(total).to eq 3
# The id of an example that has no title ends with its code, as in "Cart > `it { be_empty }`".
_CODE_AS_TITLE = re.compile(r" > `.*`$")


class _RubyRunner(Runner):
    """What the two runners share, since one hook serves both."""

    hook = "RUBYOPT"
    rewrites = ("**/Gemfile.lock",)  # Bundler adds this machine's platform, for one.
    records = Detail.CALLS

    def prepare(self, request: Request) -> None:
        request.extend("RUBYLIB", str(INSIDE), os.pathsep)  # RUBYOPT cannot hold a space
        request.extend("RUBYOPT", "-rrolling_results")

    def ask(self, request: Request) -> None:
        request.env["ROLLING_RUBY"] = str(request.report)
        if request.launch.route is not Route.HOOK:
            return
        # Variables are for rake itself, so they stay on the command line.
        request.arguments = [word for word in request.words if _RAKE_VARIABLE.match(word)]
        request.words = [word for word in request.words if word not in request.arguments]
        request.choose((".rb",))
        request.env["ROLLING_RUBY_CHOSEN"] = "\n".join(request.chosen)
        request.env["ROLLING_RUBY_WORDS"] = "\n".join(request.words)
        request.env["ROLLING_RUBY_BARE"] = "yes" if _has_no_files(request.launch) else ""

    def read(self, run: Run, report: str, output: str) -> None:
        reports.record_json_lines(run, report)

    def record(self, request: Request, recording: RecordingRequest) -> None:
        # An absolute path works even in a test's subprocess that has another RUBYLIB. But RUBYOPT
        # cannot contain a space.
        recorder = INSIDE / "rolling_recorder.rb"
        name = recorder.stem if re.search(r"\s", str(recorder)) else recorder
        request.extend("RUBYOPT", f"-r{name}", first=True)
        statements.declare(recording, (".rb",), ruby_source.SYNTAX, statements.in_ruby)


class RSpec(_RubyRunner):
    """RSpec. An id is `spec/cart_spec.rb > Cart > adds a line`."""

    name = "rspec"
    starts = r"rspec|rake (.* )?spec(:\S+)?"

    def route(self, launch: Launch) -> Route:
        if _words_go_to_rake(launch):
            return Route.NONE
        return launch.route

    def takes(self, text: str) -> bool:
        return "RSpec" in text or not _LOOKS_LIKE_MINITEST.search(text)

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        titles = dict.fromkeys(_searchable_title(test) for test in tests)
        if "" in titles or any("\n" in title for title in titles):
            return words
        filters = [f"--example={title}" for title in titles]
        return (*words, *filters)


class Minitest(_RubyRunner):
    """Minitest, which `rails test` runs too. An id is `CartTest#test_adds_a_line`."""

    name = "minitest"
    aliases = ("rails",)
    starts = r"(rake|rails) (.* )?test(:\S+)?|ruby (.* )?-I ?\S*(test|spec)\S*"

    def route(self, launch: Launch) -> Route:
        if _words_go_to_rake(launch):
            return Route.NONE
        # The hook narrows the tests that are loaded, and a bare `ruby` loads only what it is given.
        if _has_no_files(launch):
            return Route.ARGUMENTS
        return launch.route

    def takes(self, text: str) -> bool:
        return not _LOOKS_LIKE_RSPEC.search(text)

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        if _runs(launch, "ruby") and launch.route is not Route.HOOK:
            return [(path,) for path in tests]  # `ruby` runs one file at a time
        return [tuple(tests)]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        patterns = dict.fromkeys(_method_pattern(test) for test in tests)
        alternatives = "|".join(patterns)
        # Minitest numbers the tests that `it` defines, as in `test_0001_adds a line`.
        return (*words, f"--name=/^test_([0-9]+_)?({alternatives})$/")

    def ask(self, request: Request) -> None:
        launch = request.launch
        is_bare_ruby = launch.bare and _runs(launch, "ruby")
        has_program = any(word.startswith("-e") for word in launch.words)
        if is_bare_ruby and not request.words and not has_program:
            request.add("-e", _LOAD_EVERY_TEST)
        super().ask(request)


def _runs(launch: Launch, program: str) -> bool:
    return any(posixpath.basename(word) == program for word in launch.words)


def _has_no_files(launch: Launch) -> bool:
    """Say whether the command leaves it to each call to name the test files.

    A rake task has its own list of files, though its command shows none.
    """
    return launch.bare and not _runs(launch, "rake")


def _words_go_to_rake(launch: Launch) -> bool:
    """Say whether added arguments would go to rake, which would read a path as a task name."""
    return _runs(launch, "rake") and launch.route is not Route.HOOK


def _searchable_title(test_id: str) -> str:
    """Return text by which `--example` finds a test: its own title, or else its group's."""
    _, _, title = _CODE_AS_TITLE.sub("", test_id).rpartition(" > ")
    # An object in a title, such as `#<Cart:0x0001>`, has another address in each run.
    before_object, _, _ = title.partition("<")
    return before_object


def _method_pattern(test_id: str) -> str:
    """Return `adds.*a.*line` for `Cart#test_adds a line`, which needs no escaping."""
    _, _, name = test_id.partition("#test_")
    return re.sub(r"\W+", ".*", name, flags=re.ASCII)
