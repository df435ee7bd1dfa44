"""A seeded random walk: a person's day in git, with exercises, meddling and kills among it.

`project` is the repository that they learn, and `world` their clone of it. `moves` are what they
do, through `person`. `toolkit` calls the code under test, and `command` records what happened while
it ran. `checks` lists what must hold, and `invariants`, `saves` and `verdicts` judge it.

A seed gives the same moves until a timed kill or a tie of the clock falls otherwise. On odd seeds
the project's script stands in for a recorder. The toolkit runs in forks of one process, so the
shell launchers are not walked. `test_walk.py` shows each check failing on a toolkit that is made
to do that harm.

Steps are milliseconds apart, so the walk does not judge which branch owns a file that was made,
or first edited, off the exercise's branch. It only demands that the file survives. Once a pull, an
amend or a switch has moved a ticket's base, it demands a verdict only where HEAD and the ticket's
first base agree on it.
"""
