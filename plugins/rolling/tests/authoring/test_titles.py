"""The titles and regions of a draft, and the predictions that are worth offering."""

import pytest

from rolling.authoring.draft import regions, summaries, titles
from rolling.authoring.draft.lessons import DraftLesson
from rolling.authoring.draft.tree import Tree
from rolling.languages.kinds import FileKinds
from rolling.recording.calls import TracedCall
from rolling.recording.working_files import WorkingFiles
from rolling.tutor.walkthroughs import is_worth_asking

SHOP = {
    "shop/models.py": "class Check:\n    pass\n\n\nclass Invoice:\n    pass\n",
    "shop/commands/sendreminders.py": "# Mails the reminders.\nclass Command:\n    pass\n",
    "shop/front/views.py": "def invoices(request):\n    return 1\n",
    "shop/carriers/ups/client.py": "def get_rates():\n    return 1\n",
    "shop/carriers/dhl/labels.py": "def print_label():\n    return 1\n",
    "shop/lib/rounding.py": 'def halves(x):\n    """Convert a price to cents. More."""\n    x\n',
}


@pytest.fixture
def tree(tmp_path):
    for path, text in SHOP.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    return Tree(tmp_path, FileKinds(tmp_path), SHOP)


@pytest.mark.parametrize(
    ("steps", "topic", "title"),
    [
        ("shop/mail.py#set_address_for_user", "", "Setting an address for a user"),
        ("shop/mail.py#get_link_to_reset_password", "", "Getting the link to reset a password"),
        ("shop/models.py#Invoice.cancel", "", "Canceling an invoice"),
        ("shop/oidc.go#resolveUser", "", "Resolving an OIDC user"),
        ("shop/ids.go#getEntryIDs", "", "Getting entry IDs"),
        ("shop/gate.ts#isValidToken", "", "Checking for a valid token"),
        ("shop/front/views.py#check_history", "", "The check history page"),
        ("shop/front/views.py#details shop/models.py#Invoice.due", "", "The invoice details page"),
        ("shop/api/views.py#ping", "ping", "The ping endpoint"),
        ("shop/api/views.py#single a.py#pay_bill", "pay bill", "Paying a bill through the API"),
        ("shop/commands/sendreminders.py#Command.handle", "", "The command for sending reminders"),
        ("shop/commands/dun.py#Command.charge_fee", "", "How the dun command charges a fee"),
        ("web/leave-team-dialog.tsx#LeaveTeamDialog", "", "The leave team dialog"),
        ("shop/front/views.py#ChangeEmail.post", "", "The change email page"),
        ("shop/rules.py#IsOwnerOfCart.fulfill", "", "What IsOwnerOfCart.fulfill does"),
        ("shop/db.go#fillMissingCreatedAt", "", "What fillMissingCreatedAt does"),
        ("shop/tls.go#applyLetsEncrypt", "", "What applyLetsEncrypt does"),
        ("shop/tls.go#startListening", "", "What startListening does"),
        (
            "shop/api/views.py#CartViewSet.get_queryset",
            "",
            "Getting the cart queryset through the API",
        ),
        ("shop/main.go#refreshFeed", "", "Refreshing a feed"),
    ],
)
def test_a_flow_is_titled_by_what_it_does_or_is(tree, steps, topic, title):
    assert titles.of_flow(tree, steps.split(), topic.split(), "", summary="").text == title


def test_a_bare_verb_takes_its_class_for_an_object(tmp_path):
    entry = "api/routes.py#CartViewSet.check"
    title = titles.of_flow(Tree(tmp_path, FileKinds(tmp_path), []), [entry], [], "", summary="")
    assert title.text == "Checking a cart through the API"


def test_a_docstring_speaks_for_a_name_that_says_too_little(tree):
    entry = "shop/lib/rounding.py#halves"
    summary = summaries.of(WorkingFiles(tree.root), entry, "test_it_works")
    title = titles.of_flow(tree, [entry], [], "", summary)
    assert title.text == "How halves converts a price to cents"


def test_a_file_is_titled_by_its_place_and_the_names_of_its_first_functions(tree):
    path = "shop/billing/mutations.ts"
    functions = [f"{path}#{name}" for name in ("applyLetsEncrypt", "getID", "deletePlan")]
    title = titles.of_file(tree, path, functions)
    assert title.text == "Billing mutations: applyLetsEncrypt and getID"


def test_regions_are_the_projects_nouns_and_a_stray_lesson_is_not_misfiled(tree):
    code = {
        "invoices-page": "shop/front/views.py#invoices",
        "cancel-invoice": "shop/models.py#Invoice.cancel",
        "ups-client": "shop/carriers/ups/client.py#get_rates",
        "print-label": "shop/carriers/dhl/labels.py#print_label",
        "send-reminders": "shop/commands/sendreminders.py#Command.handle",
    }
    lessons = [DraftLesson(slug, slug, [entry], {}) for slug, entry in code.items()]
    found = regions.grouped(tree, lessons, commits=[])
    assert {region.name: [each.slug for each in region.lessons] for region in found} == {
        "invoices": ["invoices-page", "cancel-invoice"],
        "carriers": ["ups-client", "print-label"],
        "reminders": ["send-reminders"],
    }


def test_a_region_is_never_named_after_a_verb(tree):
    lesson = DraftLesson("get-s3-object", "", ["shop/lib/s3.py#get_object"], {})
    [region] = regions.grouped(tree, [lesson], commits=[])
    assert region.name == "s3-object"


@pytest.mark.parametrize(
    ("result", "source", "is_offered"),
    [
        ("'late'", "if due:\n    return 'late'\nreturn 'open'", True),
        ("120", "return price + tax", True),
        ("True", "send()\nreturn True", False),
        ("False", "return due < today", False),
        ("'sent'", 'send()\nreturn "sent"', False),
        ("100", "save(price)\nreturn price", False),
        ("[]", "return found", False),
        ("'5f0c9a1be2d4'", "return digest(price)", False),
    ],
)
def test_a_prediction_is_offered_only_if_reading_the_code_answers_it(result, source, is_offered):
    call = TracedCall("shop/a.py#f", {"price": "100"}, result)
    assert is_worth_asking(call, source) is is_offered
