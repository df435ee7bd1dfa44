"""Running tests with Gradle."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType

from rolling.languages import jvm
from rolling.languages.protocols import Launch, Request, Words

_FILTER = "--tests="


class Gradle(jvm.Build):
    name = "gradle"
    starts = r"gradlew?(?!.* -x test) (.* )?(\S*[tT]est|(\S*:)?(check|build))"
    launcher = (
        r"^org\.gradle\.(launcher\.GradleMain|wrapper\.)|/gradle-(wrapper|gradle-cli-main).*jar$"
    )
    wrapper = "gradlew"
    wrapper_settings = "gradle/wrapper/gradle-wrapper.properties"
    home_variable = "GRADLE_USER_HOME"
    home = ".gradle"
    manifests = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
    variables = MappingProxyType(
        {"GRADLE_OPTS": "-Dorg.gradle.daemon=false -Dorg.gradle.caching=false"}
    )

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        return [_filtered(launch, jvm.classes(tests))]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        methods = jvm.methods(tests)
        if methods and _are_ours(words):
            return _filtered(launch, map(".".join, methods))
        return words

    def flags(self, request: Request) -> list[str]:
        afresh = ["--no-daemon", "--no-build-cache", "--continue", "-Dpts.enabled=false"]
        return ["--offline", *afresh, "--init-script", request.inside("init.gradle")]

    def ask(self, request: Request) -> None:
        """The init script applies the filter, since Android's `test` task takes no `--tests`."""
        if request.launch.seen and request.words and _are_ours(request.words):
            names = [word.removeprefix(_FILTER) for word in request.words if word != "test"]
            request.words = [f"-Prolling.tests={','.join(names)}"]
        super().ask(request)


def _filtered(launch: Launch, names: Iterable[str]) -> Words:
    """The words as a person would type them, with a test task for the filter to belong to."""
    if any(word.startswith("--tests") for word in launch.words):
        return ()  # ours would take the place of the project's own
    filters = [_FILTER + name for name in names]
    tasks = [word for word in launch.words if not word.startswith(("-", "$"))]
    if tasks and tasks[-1].lower().endswith("test"):
        return tuple(filters)
    return ("test", *filters)


def _are_ours(words: Sequence[str]) -> bool:
    """Whether they are only what `_filtered` gives, and no task or flag of an author's."""
    others = [word for word in words if not word.startswith(_FILTER)]
    return not others or (others == ["test"] and len(words) > 1)
