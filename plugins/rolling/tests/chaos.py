"""A check in shell for the smallest repository."""

from tiny import TEST

CHECK = f"! grep -q three {TEST} || ! grep -q + calc.py"
