from typer.testing import CliRunner

from lmgraft import InputError
from lmgraft.cli import app


def test_encoding_and_text_fields_reach_the_reader(tmp_path):
    (tmp_path / "a.csv").write_bytes("en,vi\ngive,đưa\n".encode("cp1258"))
    (tmp_path / "b.jsonl").write_bytes('{"t": {"en": "to rain", "vi": "mưa"}}'.encode())
    flags = ["--encoding", "cp1258", "--text-field", "vi", "--text-field", "t.vi", "--dry-run"]
    error = CliRunner().invoke(app, ["transfer", "some/model", str(tmp_path), *flags]).exception
    assert isinstance(error, InputError)
    size = len("đưa\nmưa\n".encode())
    assert f"holds {size} bytes of text" in str(error)
