"""What a person does in their editor."""

from walk import project
from walk.project import REFUND, REFUND_TEST, TAX, TAX_TEST, is_beside

# Some of these are tracked only today, or only when the fix was made.
WORK = [TAX, TAX_TEST, "README", "old/gone.txt", "today.txt", project.LEVY_TEST]
BYSTANDERS = [*project.IGNORED, "notes.txt", project.MAP_DRAFT, project.SECRET]
NEW_NAMES = ["new é {}.txt", "deep/[id]/{}.txt", "tests/mine{}_test.sh"]


def answer(person, value=None):
    exercise = person.exercise
    key, right = (exercise.key, exercise.value) if exercise and exercise.key else ("tax", "21")
    words = f"{value or right} {person.token()}"
    person.write({project.source(key): project.with_setting(person.now.files, key, words)})


def answer_wrongly(person):
    answer(person, "22")


def break_or_mend_neighbour(person):
    value = "6" if project.setting(person.now.files, "refund")[:1] == ["5"] else "5"
    words = f"{value} {person.token()}"
    person.write({REFUND: project.with_setting(person.now.files, "refund", words)})


def skip_neighbour(person):
    person.write({REFUND_TEST: f"whole refund 5 skip {person.token()}\n".encode()})


def mend_neighbours(person):
    """Mend the neighbour and its test, and delete any test of their own that fails."""
    files = person.now.files
    failing = {path for path, _ in project.tests(files, project.FAILED)}
    mended = {path: None for path in sorted(failing) if "/mine" in path}
    if project.results(files).get((REFUND_TEST, "whole")) != project.PASSED:
        mended[REFUND] = project.with_setting(files, "refund", f"5 {person.token()}")
        mended[REFUND_TEST] = f"whole refund 5 {person.token()}\n".encode()
    person.write(mended)


def build(person):
    """Build into the ignored folder. While that is there, the test command builds into it too."""
    person.build()


def edit(person):
    path = person.random.choice(WORK + sorted(person.now.untracked)[-2:])
    if person.chance(0.15):
        person.write({path: None})
        return
    if person.chance(0.3):  # leaves a version that only the index holds
        person.write({path: person.edited(path)})
        person.git("--literal-pathspecs", "add", path)
    person.write({path: person.edited(path)})


def new_file(person):
    path = person.random.choice(NEW_NAMES).format(person.token()[:4])
    test = f"mine shop {person.random.choice(['open', 'shut'])}\n" * path.endswith("_test.sh")
    person.write({path: test.encode() + person.edited(path)})


def local_file(person):
    path = person.random.choice([".env", project.SECRET, *BYSTANDERS])
    person.write({path: person.edited(path)})


def tidy(person):
    paths = (path for path in sorted(person.now.files) if is_beside(path) or "/mine" in path)
    person.write(dict.fromkeys(paths))
