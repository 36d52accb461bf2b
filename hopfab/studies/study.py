"""A study's file: tables of keywords, in which every list is an axis of the grid."""

import difflib
import itertools
import math
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

from hopfab.golden.errors import InputError
from hopfab.studies.keywords import MAKERS, NEEDED, ON_NETWORK, SHARED, TABLES, Reader
from hopfab.workers.parcels import Parcel

MAX_POINTS = 100_000


@dataclass(frozen=True)
class Setting:
    """One value of a keyword: as the table shows it, and as it is used."""

    shown: Any
    value: Any


Point: TypeAlias = dict[str, Setting]
"""By column: ``seed``, ``store.rule`` and so on."""


@dataclass(frozen=True)
class Study:
    """The ``steps`` that each point takes, and by column the ``settings`` to cross."""

    steps: tuple[str, ...]
    settings: dict[str, list[Setting]]

    @classmethod
    def read(cls, path: Path) -> Self:
        """Its paths count from its own folder."""
        try:
            return cls.of(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from error
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{path} is not TOML in UTF-8: {error}") from error
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    @classmethod
    def of(cls, document: Mapping[str, Any], folder: Path = Path()) -> Self:
        _check_known(document, [*SHARED, *TABLES], "A study")
        given = {key: (SHARED[key], document[key]) for key in SHARED if key in document}
        steps = tuple(step for step in TABLES if step in document)
        for step in steps:
            if not isinstance(table := document[step], Mapping):
                raise InputError(f"{step} is a table, which begins with the line [{step}]")
            _check_known(table, list(TABLES[step]), f"[{step}]")
            if step in NEEDED and NEEDED[step] not in table:
                raise InputError(f'[{step}] needs {NEEDED[step]} = "a path"')
            given |= {f"{step}.{key}": (TABLES[step][key], table[key]) for key in table}
        _check_steps(steps, given)
        study = cls(steps, {name: _settings(name, *pair, folder) for name, pair in given.items()})
        if (count := math.prod(map(len, study.settings.values()))) > MAX_POINTS:
            raise InputError(f"The grid has {count:,} points, and the limit is {MAX_POINTS:,}")
        return study

    @property
    def axes(self) -> list[str]:
        """The columns that vary."""
        return [column for column, settings in self.settings.items() if len(settings) > 1]

    def points(self) -> Iterator[Point]:
        for chosen in itertools.product(*self.settings.values()):
            yield dict(zip(self.settings, chosen, strict=True))


def keywords_at(point: Point, step: str) -> dict[str, Any]:
    """Those of one table. Its own seed goes before the study's."""
    own = {
        column.removeprefix(f"{step}."): setting.value
        for column, setting in point.items()
        if column.startswith(f"{step}.")
    }
    return {"seed": point["seed"].value if "seed" in point else 0} | own


def _check_known(keys: Iterable[str], known: list[str], where: str) -> None:
    for key in keys:
        if key not in known:
            near = difflib.get_close_matches(str(key).replace("-", "_"), known, 1)
            hint = f"did you mean {near[0]}?" if near else f"it takes {', '.join(known)}"
            raise InputError(f"{where} has no keyword {key!r}; {hint}")


def _check_steps(steps: tuple[str, ...], columns: Mapping[str, object]) -> None:
    sources = sum(step in MAKERS for step in steps) + ("network" in columns)
    if not steps:
        raise InputError(f"A study needs a table: any of {', '.join(f'[{t}]' for t in TABLES)}")
    if sources > 1 or (not sources and set(steps) & set(ON_NETWORK)):
        raise InputError('The network comes from one of [store], [train] and network = "a path"')
    if "recall.probes" in columns and ("recall.noise" in columns or "recall.samples" in columns):
        raise InputError("[recall] takes files of probes, or noise and samples to draw its own")


def _settings(column: str, read: Reader, given: Any, folder: Path) -> list[Setting]:
    values = list(given) if isinstance(given, list | tuple | range) else [given]
    if not values:
        raise InputError(f"{column} is an empty list, which leaves the grid no points")
    try:
        return [_setting(_plain(value), read, folder) for value in values]
    except InputError as error:
        raise InputError(f"{column}: {error}") from error


def _plain(value: Any) -> Any:
    """As TOML would have it, if it came from Python."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if hasattr(value, "tolist"):
        return value.tolist()
    return str(value) if isinstance(value, Path) else value


def _setting(given: Any, read: Reader, folder: Path) -> Setting:
    value = read(given)
    parts = value if isinstance(value, list) else [value]
    shown = " ".join(map(str, given)) if isinstance(given, list) else given
    if isinstance(parts[0], Path):
        return Setting(shown, Parcel.read([folder / path for path in parts]))
    return Setting(shown if isinstance(value, list) else value, value)
