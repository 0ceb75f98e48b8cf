"""Word stress from espeak-ng's Italian dictionary and rules. It is under the GPL, so nothing needs it."""

import ctypes
import re
from collections.abc import Callable
from ctypes.util import find_library
from functools import cache

from lmgraft.errors import InputError

SYNCHRONOUS, DO_NOT_EXIT, UTF8, IPA = 2, 0x8000, 1, 2  # from speak_lib.h


@cache
def third_last_by_espeak() -> Callable[[str], bool]:
    """Whether a word is stressed before its last two syllables."""
    if not (name := find_library("espeak-ng")):
        raise InputError(
            "--espeak needs espeak-ng's library; install it, as by `apt install espeak-ng`, or drop the flag."
        )
    library = ctypes.CDLL(name)
    if library.espeak_Initialize(SYNCHRONOUS, 0, None, DO_NOT_EXIT) < 0 or library.espeak_SetVoiceByName(b"it"):
        raise InputError("espeak-ng could not read its Italian data; install it again, or drop --espeak.")
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p

    def third_last(word: str) -> bool:
        sounds = library.espeak_TextToPhonemes(ctypes.byref(ctypes.c_char_p(word.encode())), UTF8, IPA).decode()
        return len(re.findall("[aeiouɛɔɪʊ]+", sounds.rpartition("ˈ")[2])) > 2

    return third_last
