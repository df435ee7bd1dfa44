"""Running tests with Gradle."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType

from rolling.languages import jvm
from rolling.languages.launch import Launch, Request, Words

_FILTER = "--tests="


class Gradle(jvm.BuildTool):
    """Gradle, which `inside/init.gradle` sets up. An id is `shop.CartTest::adds()`."""

    name = "gradle"
    # For example `./gradlew test`, `gradle :app:check` or `gradle build`.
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
        return [_filter_words(launch, jvm.classes(tests))]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        names = [f"{class_name}.{method}" for class_name, method in jvm.methods(tests)]
        if names and _are_filter_words(words):
            return _filter_words(launch, names)
        return words

    def flags(self, request: Request) -> list[str]:
        # `pts` is Predictive Test Selection, which skips tests.
        afresh = ["--no-daemon", "--no-build-cache", "--continue", "-Dpts.enabled=false"]
        return ["--offline", *afresh, "--init-script", request.inside("init.gradle")]

    def ask(self, request: Request) -> None:
        # The init script applies the filter, since Android's `test` task takes no `--tests`.
        if request.launch.seen and request.words and _are_filter_words(request.words):
            names = [word.removeprefix(_FILTER) for word in request.words if word != "test"]
            request.words = ["-Prolling.tests=" + ",".join(names)]
        super().ask(request)


def _filter_words(launch: Launch, names: Iterable[str]) -> Words:
    """Return the words that a person would type to run these classes or methods."""
    if any(word.startswith("--tests") for word in launch.words):
        return ()  # our filter would replace the command's own
    filters = [_FILTER + name for name in names]
    # A filter belongs to the task just before it, which must be a test task.
    tasks = [word for word in launch.words if not word.startswith(("-", "$"))]
    if tasks and tasks[-1].lower().endswith("test"):
        return tuple(filters)
    return ("test", *filters)


def _are_filter_words(words: Sequence[str]) -> bool:
    """Say whether the arguments all come from `_filter_words`, and none from the author."""
    other_words = [word for word in words if not word.startswith(_FILTER)]
    if not other_words:
        return True
    return other_words == ["test"] and len(words) > 1
