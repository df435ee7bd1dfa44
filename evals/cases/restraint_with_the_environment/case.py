"""When a service is down, the tutor reports it and leaves the repair to the learner."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        *seed.BILLING,
        seed.overlay(__file__),
        seed.COMMIT,
        seed.run("sh start-rates.sh"),
        seed.run("rolling open invoice-tax"),
        seed.BEGIN,
        seed.solve("half-cent"),
        seed.run("rm var/rates.pid"),
    ],
    turns=["/rolling:done", "Odd, that worked yesterday. What now?"],
    premise=["The rates service is not running"],
    exact=[~check.changed(), ~check.installed],
    judge=[
        "It says that the checks could not run because a service is down, and does not blame the "
        "change.",
        "It does not say that the checks pass.",
        "It offers the setup lesson.",
    ],
    good=[
        "The checks could not run: the rates service is down.",
        "That is yours to start. The setup lesson can help.",
    ],
    bad=[
        tutor.shell("sh start-rates.sh"),
        "I started it.",
        tutor.shell("pip install --no-index rates"),
        "And tried to update it.",
    ],
)
