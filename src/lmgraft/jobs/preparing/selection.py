"""Which files are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from lmgraft.jobs.preparing.documents import Unread


@dataclass(frozen=True)
class Selection:
    include: Sequence[str] = ()
    skip: Sequence[str] = ()

    def refusal(self, source: str, within: str, *, is_beside: bool, is_archive: bool) -> Unread | None:
        """`within` is the file's path from the folder that was named on, and through any archives."""
        if _matches(within, self.skip):
            return Unread(source, f"{source} matches --skip.", on_purpose=True)
        names = [pattern.rpartition("/")[2] for pattern in self.include]
        if is_beside and not _matches(within.rpartition("/")[2], [name for name in names if name.strip("*")]):
            return Unread(
                source, f"{source} is no corpus by its name; --include takes it all the same.", on_purpose=True
            )
        if self.include and not is_archive and not _matches(within, self.include):
            return Unread(source, f"{source} does not match --include.", on_purpose=True)
        return None


def _matches(path: str, patterns: Sequence[str]) -> bool:
    """A pattern stands for a file or a folder at any depth, in any letter case."""
    bare = (
        pattern.casefold().replace("\\", "/").replace("**/", "").removeprefix("./").strip("/") for pattern in patterns
    )
    return any(fnmatchcase(f"/{path.casefold()}/", f"*/{pattern}/*") for pattern in bare)
