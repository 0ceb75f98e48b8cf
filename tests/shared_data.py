"""Where the benchmark data and the reference scorers lie. Tests that need them skip where they are absent."""

from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"
