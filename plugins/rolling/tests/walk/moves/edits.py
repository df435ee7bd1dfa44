"""What a person does in their editor."""

from walk import project
from walk.invariants import is_kept
from walk.project import REFUND, TAX, TAX_TEST

# Some of these are tracked only today, or only when the fix was made.
WORK = [TAX, TAX_TEST, "README", "old/gone.txt", "today.txt", project.LEVY_TEST]
BYSTANDERS = [*project.IGNORED, "notes.txt", project.MAP_DRAFT]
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
    path = person.random.choice([".env", *BYSTANDERS])
    person.write({path: person.edited(path)})


def tidy(person):
    paths = (path for path in sorted(person.now.files) if is_kept(path) or "/mine" in path)
    person.write(dict.fromkeys(paths))
