"""The sample files that ship in the package."""

from pathlib import Path

FOLDER = Path(__file__).parent.parent / "samples"


def sample_path(name: str) -> Path:
    return FOLDER / name
