"""Zugarini's character LSTM, whose output is joined by a learned vector for each field of a text's metadata."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn

from lmgraft.files.tables import column_key
from lmgraft.models.interface import LanguageModel
from lmgraft.models.lstm import Recurrent
from lmgraft.models.tied import Neural, locked_dropout

TABLE_WIDTH, FIELD_WIDTH, JOINT_WIDTH = 50, 16, 128


class Conditioned(Recurrent):
    def __init__(self, size: int, *, width: int, conditions: Mapping[str, Sequence[str]]) -> None:
        """`conditions` holds each field's known values. It has one vector more, for any other value or none."""
        super().__init__(size, width=TABLE_WIDTH)
        self.lstm, self.norm = nn.LSTM(TABLE_WIDTH, width, batch_first=True), nn.LayerNorm(width)
        *firsts, rows = accumulate((len(values) + 1 for values in conditions.values()), initial=0)
        self.known = {
            column_key(field): (first, {value: row for row, value in enumerate(values, first + 1)})
            for (field, values), first in zip(conditions.items(), firsts, strict=True)
        }
        self.vectors = nn.Parameter(0.3 * torch.randn(rows, FIELD_WIDTH))
        joined = width + FIELD_WIDTH * len(conditions)
        self.head = nn.Sequential(nn.Linear(joined, JOINT_WIDTH), nn.GELU(), nn.Linear(JOINT_WIDTH, TABLE_WIDTH))
        self.table.data *= 4  # it is too narrow to make sharp predictions at the usual size
        self.told = torch.tensor(self.rows_of({}), dtype=torch.long)  # (fields,), or (batch, length, fields)

    def rows_of(self, fields: Mapping[str, str]) -> list[int]:
        given = {column_key(field): column_key(value) for field, value in fields.items()}
        return [rows.get(given.get(field, ""), unseen) for field, (unseen, rows) in self.known.items()]

    def features(self, outputs: Tensor) -> Tensor:
        told = self.vectors[self.told.to(outputs.device)].flatten(-2).expand(*outputs.shape[:2], -1)
        return self.head(torch.cat([locked_dropout(self.norm(outputs), self.dropout, self.training), told], -1))


def condition_on(model: LanguageModel, fields: Mapping[str, str]) -> None:
    assert isinstance(model, Neural)
    assert isinstance(model.network, Conditioned)
    model.network.told = torch.tensor(model.network.rows_of(fields))
