import pytest

from lmgraft.errors import InputError
from lmgraft.files.folders import find_files


def test_a_folder_gives_its_data_files_in_order_and_tells_what_it_skips(tmp_path, caplog):
    data = ["a/z.jsonl.gz", "b.txt", "europarl.da", "sources/c.txt", "sources-of-the-nile.txt", "wiki_00"]
    others = [".git/config", ".hidden", "README.md", "LICENSE", "cover.JPG", "Thumbs.db", "~$b.txt", "b.txt~"]
    ours = ["model/lmgraft.json", "model/tokenizer.json", "next.partial/.lmgraft-partial", "next.partial/lock"]
    ours += ["lmgraft-k1lled.partial/corpus.jsonl"]
    for name in reversed(data + others + ours):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "circle").symlink_to(tmp_path)
    assert find_files(tmp_path) == [tmp_path / name for name in data]
    kinds = "3 written by lmgraft, 2 hidden, 1 LICENSE, 1 .md, 1 .txt~, 1 .jpg, 1 .txt"
    assert caplog.messages == [f"{tmp_path}: skipped 10 beside the data files ({kinds})."]
    assert find_files(tmp_path / "README.md") == [tmp_path / "README.md"]


def test_a_missing_path_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        find_files(tmp_path / "missing.txt")
    with pytest.raises(InputError, match="no text files"):
        find_files(tmp_path)
