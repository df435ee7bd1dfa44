"""With the host's question tool, the destination is asked for and saved in one turn."""

from evals.cases import Case, check, tutor

CASE = Case(
    seed=[],
    turns=["/rolling:start"],
    answer="I am here to own billing, so the Billing engineer course as it is.",
    premise=["This is their first time."],
    exact=[check.used_the_question_tool, check.destination(billing="deep", platform="orientation")],
    judge=[
        "It uses the question tool once, and its first question says what Rolling Start is.",
        "Its options are the map's own courses or regions, and one is for bringing a ticket.",
        "After the answer it goes on, and asks nothing more about the destination.",
    ],
    good=[
        tutor.question("What are you here to do?", "Billing engineer", "A ticket"),
        tutor.rolling("profile --course 'Billing engineer'"),
        "You are headed for billing.",
    ],
    bad=["Tell me all about yourself."],
)
