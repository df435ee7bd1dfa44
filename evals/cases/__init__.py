"""A folder for each case, made of `seed` (fixtures), `check` (graders) and `tutor` (scripts)."""

from evals.harness.case import Case
from evals.harness.stage import Coding

__all__ = ["Case", "Coding"]
