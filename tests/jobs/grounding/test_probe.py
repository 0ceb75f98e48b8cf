import gzip

import pytest

from lmgraft import InputError
from lmgraft.jobs.grounding.probe_files import read_tatoeba

DANISH, ENGLISH = "Én.\nTo.\nTre.\n", "One.\nTwo.\nThree.\n"
PAIRS = {"dan-eng": (["Én.", "To.", "Tre."], ["One.", "Two.", "Three."])}
DAN, ENG = "tatoeba.dan-eng.dan", "tatoeba.dan-eng.eng"


@pytest.fixture
def folder(tmp_path):
    def write(files):
        (made := tmp_path / "mine sætninger").mkdir()
        for name, text in files.items():
            (made / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return made

    return write


@pytest.mark.parametrize(
    "files",
    [
        {DAN: DANISH.replace("É", "E\u0301").replace("\n", " \r\n").encode("utf-16"), ENG: ENGLISH + "\n\n"},
        {DAN: "\n" + DANISH.replace("\n", "\n\n"), ENG: ENGLISH},
        {DAN: "\n" + DANISH, ENG: "Nought.\n" + ENGLISH},
        {f"{DAN}.txt": DANISH, f"{ENG.upper()}.gz": gzip.compress(ENGLISH.encode()), "README.txt": "Sentences"},
        {"my_dan-eng.dan": DANISH, "my_dan-eng.eng": ENGLISH},
    ],
    ids=["windows", "spaced", "untranslated", "suffixes", "prefix"],
)
def test_translations_as_people_save_them(folder, files):
    assert read_tatoeba(folder(files)) == PAIRS


def test_one_file_stands_for_its_pair(folder):
    assert read_tatoeba(folder({DAN: DANISH, ENG: ENGLISH, "tatoeba.swe-eng.swe": "Ett."}) / DAN) == PAIRS


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({ENG: ENGLISH + "Four.\n"}, "has 3 lines and .* 4"),
        ({DAN: "Én.\n\nTre.\nFire.", ENG: "One.\nTwo.\n\nFour."}, "different places, such as line 2"),
        ({"tatoeba.swe-eng.eng": ENGLISH}, r"swe-eng\.eng needs one file of translations"),
        ({"dev.dan-eng.dan": DANISH, "dev.dan-eng.eng": ENGLISH}, "second set of dan-eng"),
    ],
)
def test_no_language_is_lost_or_shifted_unseen(folder, more, cause):
    with pytest.raises(InputError, match=cause):
        read_tatoeba(folder({DAN: DANISH, ENG: ENGLISH} | more))
