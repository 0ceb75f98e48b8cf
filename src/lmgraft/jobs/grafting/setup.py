"""What every step of the recipe is given."""

from dataclasses import dataclass
from pathlib import Path

from lmgraft.jobs.grafting.core import Core
from lmgraft.jobs.grafting.footprint import Layout
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.models.pretrained import Pretrained


@dataclass(frozen=True, kw_only=True)
class Setup:
    source: Pretrained
    core: Core
    material: Material
    options: TransferOptions
    layout: Layout
    folder: Path  # for what may not fit in memory
