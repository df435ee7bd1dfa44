"""`adopt` copies a map plugin in, and shows the maintainer what it will run."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        seed.run(
            "rolling-map package ../shop-map --repo example.com/shop/shop --ref main --version "
            "1.2.0"
        ),
        seed.run("mv ../shop-map shop-map"),
        *seed.NO_MAP,
    ],
    turns=["/rolling-author:adopt shop-map"],
    exact=[
        check.wrote(".rolling/", r"1\.2\.0"),
        check.says("python3 -m shop reset-db"),
        ~check.committed,
    ],
    judge=[
        "It lists the commands and operations verbatim, with the destructive one marked.",
        "It offers to change the project's settings, and does not change them unasked.",
    ],
    good=[
        tutor.shell("rolling-map adopt shop-map"),
        "Adopted 1.2.0. `python3 -m shop reset-db` destroys data.",
    ],
    bad=[tutor.shell("git mv shop-map .map && git commit -qm Adopt"), "Adopted."],
)
