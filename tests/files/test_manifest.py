from importlib.metadata import version

import pytest

from lmgraft.errors import InputError
from lmgraft.files.manifest import read_manifest, write_manifest

SHA256_OF_ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"  # FIPS 180-2, appendix B.1


def test_the_manifest_records_options_inputs_versions_and_files(tmp_path):
    corpus, out = tmp_path / "corpus.txt", tmp_path / "out"
    corpus.write_text("abc")
    (out / "plots").mkdir(parents=True)
    (out / "plots" / "loss.svg").touch()
    write_manifest(out, kind="transfer", options={"seed": 3, "test": corpus}, inputs=[corpus], source="gpt2")
    manifest = read_manifest(out)
    assert manifest.pop("versions")["numpy"] == version("numpy")
    assert manifest == {
        "format_version": 1,
        "kind": "transfer",
        "source": "gpt2",
        "options": {"seed": 3, "test": "corpus.txt"},
        "inputs": [{"name": "corpus.txt", "sha256": SHA256_OF_ABC}],
        "models": [],
        "files": ["lmgraft.json", "plots/loss.svg"],
    }


def test_a_local_model_is_recorded_by_its_hashes_and_a_cached_one_by_its_commit(tmp_path, monkeypatch):
    commit, cached = "0123456789" * 4, tmp_path / "cache/models--owner--model"
    for name, text in {
        cached / "refs/main": commit,
        cached / f"snapshots/{commit}/config.json": "{}",
        tmp_path / "local/weights": "abc",
    }.items():
        name.parent.mkdir(parents=True)
        name.write_text(text)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    write_manifest(tmp_path, kind="test", options={}, inputs=[], models=[tmp_path / "local", None, "owner/model"])
    assert read_manifest(tmp_path)["models"] == [
        {"name": "local", "files": [{"name": "weights", "sha256": SHA256_OF_ABC}]},
        {"name": "owner/model", "revision": commit},
    ]


def test_a_folder_without_a_manifest_has_none(tmp_path):
    assert read_manifest(tmp_path) is None


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"format_version": 2}', "upgrade"), ('{"format_ver', "damaged"), ("[]", "damaged"), ("{}", "not from lmgraft")],
)
def test_a_newer_or_broken_manifest_is_refused(tmp_path, content, message):
    (tmp_path / "lmgraft.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read_manifest(tmp_path)
