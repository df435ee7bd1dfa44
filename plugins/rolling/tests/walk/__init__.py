"""A seeded random walk: a person's day in git, with exercises, meddling and kills among it.

`project` is the repository that they learn, and `world` their clone of it. `moves` are what they
do, through `person`, who has `invariants` judge every action. `toolkit` calls the code under test.
"""
