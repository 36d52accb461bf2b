"""Files and folders as content, to be laid out again wherever a job runs."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from hopfab.golden.errors import InputError
from hopfab.golden.limits import MAX_FILE_BYTES


@dataclass(frozen=True)
class Parcel:
    """Everything keeps its name, which may be a pattern's.

    Attributes:
        roots: The files and folders that were named, as relative paths.
        contents: Those of the files, and of the files in the folders.
    """

    roots: tuple[str, ...]
    contents: Mapping[str, bytes]

    @classmethod
    def of(cls, contents: Mapping[str, bytes]) -> Self:
        return cls(tuple(contents), contents)

    @classmethod
    def read(cls, paths: Sequence[Path]) -> Self:
        from hopfab.readers.sources import files_in

        roots, contents = [], {}
        for place, path in enumerate(paths):
            if not path.exists():
                raise InputError(f"{path}: no such file or folder")
            roots.append(f"{place}/{path.resolve().name if path.is_dir() else path.name}")
            for file in files_in(path):
                if (size := file.stat().st_size) > MAX_FILE_BYTES:
                    raise InputError(f"{file}: {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}")
                contents[str(roots[-1] / file.relative_to(path))] = file.read_bytes()
        return cls(tuple(roots), contents)

    @cached_property
    def digest(self) -> str:
        sums = [(name, hashlib.sha256(data).digest()) for name, data in self.contents.items()]
        return hashlib.sha256(ascii(sums).encode()).hexdigest()

    def unpack(self, folder: Path) -> list[Path]:
        """Writes the files under ``folder``, and gives the roots there."""
        for name, content in self.contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return [folder / root for root in self.roots]
