"""Old code gets today's test setup, or is not run."""

import pytest
from proofs import result
from tiny import FIXED, OLD_TEST, TEST, history

from rolling.languages import isolation

STORE = 'import os\n\nFILE = os.environ.get("SHOP_FILE", "../real")\n'
WIPE = 'import store\n\nopen(store.FILE, "w").close()\n'
SPARE = 'import os\n\nos.environ["SHOP_FILE"] = "../scratch"\n'
RUN = 'exec python3 -m unittest "$@"\n'
IN_TEST = 'import sqlite3\n\nDB_PATH = "{}"\nopen(DB_PATH, "w").close()\n'


@pytest.fixture
def real(tmp_path):
    (tmp_path / "real").write_text("orders")
    return tmp_path / "real"


@pytest.mark.parametrize(
    ("before", "later", "options"),
    [
        ({"tests/__init__.py": WIPE}, {"tests/__init__.py": SPARE + WIPE}, {}),
        (
            {"tests/__init__.py": "from . import base\n", "tests/base.py": WIPE},
            {"tests/base.py": SPARE + WIPE},
            {},
        ),
        (
            {"tests/__init__.py": WIPE, "tools/go.sh": RUN},
            {"tools/go.sh": "export SHOP_FILE=../scratch\n" + RUN},
            {"command": "sh tools/go.sh"},
        ),
    ],
    ids=["bootstrap", "helper", "wrapper"],
)
def test_an_old_tree_gets_todays_setup(clone, real, before, later, options):
    history(clone, {"store.py": STORE, **before}, later=later, start="then", **options)
    assert clone.data("begin")["start"] == "then"
    assert {path: clone.read(path) for path in later} == later
    assert real.read_text() == "orders"


def test_a_fix_that_also_moved_the_tests_off_real_data_is_not_undone_there(clone, real):
    before = {"store.py": STORE, "tests/__init__.py": WIPE}
    history(clone, before, fix={"tests/__init__.py": SPARE + WIPE})
    assert clone.data("begin")["start"] == "today"
    assert (clone.read("tests/__init__.py"), real.read_text()) == (SPARE + WIPE, "orders")


@pytest.mark.parametrize(
    ("before", "later", "cause"),
    [
        (
            {"store.py": 'FILE = "../real"\n', "tests/__init__.py": WIPE},
            {"store.py": STORE, "tests/__init__.py": SPARE + WIPE},
            "SHOP_FILE",
        ),
        (
            {"tests/test_db.py": IN_TEST.format("../real")},
            {"tests/test_db.py": IN_TEST.format("../scratch")},
            "tests/test_db.py",
        ),
    ],
    ids=["source", "test"],
)
def test_old_code_that_finds_its_data_another_way_is_not_run(clone, real, before, later, cause):
    found = result(history(clone, before, later=later, start="then"))
    assert found["verdict"] == "does-not-apply" and cause in found["reason"]
    assert real.read_text() == "orders"


def test_a_ticket_that_moves_the_tests_off_real_data_is_not_taken_out(clone, real):
    wipe = 'import store\nopen(store.DB_PATH, "w").close()\n'
    history(clone, {"store.py": 'DB_PATH = "../real"\n', "tests/__init__.py": wipe})
    clone.rolling("ticket", "--title", "Spare the data")
    clone.write({"store.py": 'DB_PATH = "../scratch"\n', TEST: OLD_TEST, "calc.py": FIXED})
    reply = clone.data("verify")
    assert (reply["passed"], reply["own_tests"], real.read_text()) == (True, "not-run", "orders")


def test_a_key_in_memory_is_no_place_for_data():
    text = 'OPTION_STORAGE_NAME = "help"\nSTORAGE_DIR = "/srv"\nDB_NAME = "shop"\n'
    assert isolation.lines_locating_data(text) == {"STORAGE_DIR=/srv", "DB_NAME=shop"}
