import json

import numpy as np
import pytest
import torch

from lmgraft.jobs.grafting.graft import Embeddings
from lmgraft.jobs.grafting.losses.text import TextLoss
from lmgraft.jobs.grafting.stored import TREE, restore, store

CPU = torch.device("cpu")


def test_what_was_tied_is_tied_again_and_a_mapped_file_is_not_copied(tmp_path):
    np.arange(9, dtype=np.int32).tofile(tmp_path / "tokens")
    loss = TextLoss(share=1, stream=np.memmap(tmp_path / "tokens", np.int32, "r"), length=4, seed=0)
    ids = torch.tensor([0, 1, 1])
    tied = Embeddings(torch.randn(3, 2), ids, torch.randn(2, 5), ids, torch.randn(5, 2))
    store([tied, tied, {7: loss}], tmp_path)
    inputs, head, losses = restore(tmp_path, json.loads((tmp_path / TREE).read_text()), None, CPU)
    assert inputs is head
    assert torch.equal(inputs(torch.arange(3)), tied(torch.arange(3)))
    assert (losses[7].stream.filename, losses[7].stream.tolist()) == (tmp_path / "tokens", list(range(9)))


def test_a_folder_can_name_no_class_but_the_recipes(tmp_path):
    store([], tmp_path)
    (tmp_path / TREE).write_text(json.dumps({"name": "0", "kind": "Path", "fields": {}}))
    with pytest.raises(KeyError):
        restore(tmp_path, json.loads((tmp_path / TREE).read_text()), None, CPU)
