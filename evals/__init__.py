"""What measures Rolling Start: the host driver, the sample, the evals and the benchmarks."""

from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
PLUGIN = PROJECT / "plugins" / "rolling"
TOOLS = PROJECT / ".tools"  # filled by .ci/install
