"""What holds whatever the language, and the little that is known of those with no file here."""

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
    r"\.(md|mdx|rst|adoc)$|^(docs?|changelog\.d|\.changeset)/|(^|/)newsfragments/"
    r"|(^|/)(?i:readme|changelog|changes|history|news|authors|licen[cs]e|notice)(\.txt)?$"
)
# What each tool says when it wants the network, and a variable of ours has turned that off.
REFUSED_DOWNLOAD = re.compile(
    r"disabled by GOPROXY|toolchain not available|ENOTCACHED|ERR_PNPM_NO_OFFLINE"
    r"|Network access disabled|has been blocked because of your configuration"
    r"|[Nn]etwork (connectivity is|was) disabled|\(from versions: none\)"
    r"|Cannot access .* in offline mode|available for offline mode|--offline was specified"
)


class ExitCode(Runner):
    """Any command that is not known to name its results."""

    name = ""


class JUnit(Runner):
    """A command that writes XML to $ROLLING_REPORT, or to `.xml` files under its root."""

    name = "junit"
    aliases = ("junit-xml",)
    leaves_junit = True

    def read(self, run: Run, report: str, output: str) -> None:
        reports.junit(run, report)


class Generic(Language):
    compiled: tuple[str, ...] = (".cs", ".swift")
    suffixes: tuple[str, ...] = (*compiled, ".kts", ".ex", ".exs", ".dart", ".lua",
                ".sh", ".vue", ".svelte")  # fmt: skip
    paths = Paths(
        test=r"_(test|spec)\.(exs|dart|sh|lua)$|\.bats$"
        r"|[a-z0-9](Tests?|Spec)\.(kt|groovy|scala|cs|swift)$",
        support=r"(^|/)testdata/|\.snap(shot)?$|(^|/)(tests?|specs?|__tests__)/(.*/)?fixtures?/",
        dependencies=r"(^|/)(mix\.exs"
        r"|[^/]*\.(lock|csproj))$",
        config=r"(^|/)(\.[^/]*|renovate\.json5?)$",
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
        heading=r"^[ \t]*(?:[a-z]+ )*?(?:def|class|module|fun|func|function|struct|enum|trait"
        r"|interface) (\w+)|^(?:export )?(?:(?:const|let|var) )?(\w+) *=(?!=)"
        r"|^[ \t]*(?!(?:else|new|return)\b)(?:[\w<>\[\],]+ +\**)+(\w+)(?=\([^()]*\)[\w ,]*\s*\{)",
    )
    signs = Signs(
        environment=(
            r"(?i:connection refused)|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|Can't reach database server",
            r"could not connect to server|failure in name resolution|Network is unreachable",
            r"No space left on device|Cannot connect to the Docker daemon",
            r"^(?:\S*sh|make|env)\b.*: (?:(?:command )?not found|Permission denied|No such file)",
            r"No rule to make target|executable file not found",
        )
    )

    def imports(self, project: Project, path: str) -> Iterable[str]:
        found = re.findall(r"(?m)^(?:import|use) (\w+[.\\][\w.\\]+)", project.text(path))
        return [re.sub(r"[.\\]", "/", name) for name in found]

    def guesses(self, project: Project) -> Iterator[Guess]:
        yield from project.usual("mix.exs", "mix test", "mix deps.get")


GENERIC, JUNIT, EXIT_CODE = Generic(), JUnit(), ExitCode()
