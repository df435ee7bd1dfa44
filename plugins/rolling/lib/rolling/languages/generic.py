"""Language-independent rules, and the fallback for languages with no module in this package."""

import re
from collections.abc import Iterable, Iterator

from rolling.languages import reports
from rolling.languages.project import Guess, Project
from rolling.languages.protocols import Language, Paths, Runner, Toolchain
from rolling.languages.results import Run, Signs
from rolling.languages.source import QUOTED, SLASH_COMMENTS, Syntax

TOOL_FOLDERS = r"^\.(rolling|claude|github|circleci|ci|vscode|idea|devcontainer|husky)/"
TEST_FOLDERS = r"(^|/)(tests?|__tests__|e2e|test[-_]?(utils|helpers))/|^spec/"
MIGRATIONS = r"(^|/)(migrations?|db/migrate|alembic/versions)/"
SCHEMAS = r"\.prisma$|(^|/)(schema\.(sql|rb)|structure\.sql)$"
DOCS = (
    r"\.(md|mdx|rst|adoc)$"
    r"|^(docs?|changelog\.d|\.changeset)/|(^|/)newsfragments/"
    r"|(^|/)(?i:readme|changelog|changes|history|news|authors|licen[cs]e|notice)(\.txt)?$"
)
# What each tool prints when it needs the network, but our environment variables forbid that.
REFUSED_DOWNLOAD = re.compile(
    r"disabled by GOPROXY|toolchain not available"  # Go
    r"|ENOTCACHED|ERR_PNPM_NO_OFFLINE"  # npm and pnpm
    r"|Network access disabled|has been blocked because of your configuration"  # Corepack and Yarn
    r"|[Nn]etwork (connectivity is|was) disabled|\(from versions: none\)"  # uv and pip
    r"|Cannot access .* in offline mode|available for offline mode"  # Maven and Gradle
    r"|--offline was specified"  # Cargo
)

# The ways in which most languages begin a definition. The group in each is the name.
_AFTER_KEYWORD = (  # public fun total
    r"^[ \t]*(?:[a-z]+ )*?(?:def|class|module|fun|func|function|struct|enum|trait|interface) (\w+)"
)
_ASSIGNED = r"^(?:export )?(?:(?:const|let|var) )?(\w+) *=(?!=)"  # export const limit =
_AFTER_RETURN_TYPE = (  # static List<int> Totals(int year) {
    r"^[ \t]*(?!(?:else|new|return)\b)"  # not a statement that looks the same
    r"(?:[\w<>\[\],]+ +\**)+"  # modifiers and the type
    r"(\w+)"
    r"(?=\([^()]*\)[\w ,]*\s*\{)"  # parameters, and the brace that opens the body
)


class ExitCode(Runner):
    """Any command that is not known to report per-test results."""

    name = ""


class JUnit(Runner):
    """A command that writes XML to $ROLLING_REPORT, or to `.xml` files under its root."""

    name = "junit"
    aliases = ("junit-xml",)
    leaves_junit = True

    def read(self, run: Run, report: str, output: str) -> None:
        reports.record_junit(run, report)


class Generic(Language):
    """The fallback for any language that has no module in this package."""

    compiled: tuple[str, ...] = (".cs", ".swift")
    suffixes: tuple[str, ...] = (
        *compiled,
        ".kts",
        ".ex",
        ".exs",
        ".dart",
        ".lua",
        ".sh",
        ".vue",
        ".svelte",
    )
    paths = Paths(
        test=(
            r"_(test|spec)\.(exs|dart|sh|lua)$|\.bats$"  # cart_test.exs
            r"|[a-z0-9](Tests?|Spec)\.(kt|groovy|scala|cs|swift)$"  # CartTests.cs
        ),
        support=(
            r"(^|/)testdata/|\.snap(shot)?$"
            r"|(^|/)(tests?|specs?|__tests__)/(.*/)?fixtures?/"  # tests/api/fixtures/
        ),
        dependencies=r"(^|/)(mix\.exs|[^/]*\.(lock|csproj))$",
        config=r"(^|/)(\.[^/]*|renovate\.json5?)$",  # any file whose name starts with a dot
    )
    toolchain = Toolchain(
        version_files=(".tool-versions", "mise.toml", ".mise.toml"),
        launchers=r"(\./|(vendor/)?bin/)[\w./-]+",
        installers="install|sync|docker",
        unattended={"NO_COLOR": "1"},
    )
    syntax = Syntax(
        comments=rf"{SLASH_COMMENTS}|(?<!\S)# .*",
        strings=QUOTED,
        heading=f"{_AFTER_KEYWORD}|{_ASSIGNED}|{_AFTER_RETURN_TYPE}",
    )
    signs = Signs(
        environment=(
            r"(?i:connection refused)|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|Can't reach database server",
            r"could not connect to server|failure in name resolution|Network is unreachable",
            r"No space left on device|Cannot connect to the Docker daemon",
            # sh: 1: jest: not found
            r"^(?:\S*sh|make|env)\b.*: (?:(?:command )?not found|Permission denied|No such file)",
            r"No rule to make target|executable file not found",
        )
    )

    def imports(self, project: Project, path: str) -> Iterable[str]:
        """Read lines like `import shop.Cart` and `use Shop.Cart`."""
        names = re.findall(r"(?m)^(?:import|use) (\w+[.\\][\w.\\]+)", project.text(path))
        return [re.sub(r"[.\\]", "/", name) for name in names]

    def guesses(self, project: Project) -> Iterator[Guess]:
        yield from project.usual("mix.exs", "mix test", "mix deps.get")


GENERIC = Generic()
JUNIT = JUnit()
EXIT_CODE = ExitCode()
