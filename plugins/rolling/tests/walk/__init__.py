"""A seeded random walk: a person's day in git, with exercises, meddling and kills among it.

`project` is the repository that they learn, and `world` their clone of it. `moves` are what they
do, through `person`. `toolkit` calls the code under test, and `command` records what happened while
it ran. `checks` lists what must hold, and `invariants`, `saves` and `verdicts` judge it.
"""
