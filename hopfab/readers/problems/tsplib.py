"""Reinelt's TSPLIB format, with distances rounded as its documentation lays down."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from hopfab.golden.errors import listing
from hopfab.golden.fixed import Reals
from hopfab.golden.ising.problems import Tour
from hopfab.golden.ising.problems.tours import check_cities
from hopfab.readers.problems.lines import HEAD, Lines, blaming

_KEYWORD = re.compile(r"([A-Za-z_]+)\s*:?\s*(\S*)")
_OPENING = re.compile(r"(NAME|TYPE|COMMENT|DIMENSION|EDGE_WEIGHT_TYPE)\s*(:|\S+$)", re.IGNORECASE)
_PI, _EARTH_KM = 3.141592, 6378.388  # as the published optima were computed


def _degrees(places: Reals) -> Reals:
    """From DDD.MM, whose degrees are truncated and not rounded."""
    whole = np.trunc(places)
    return whole + (places - whole) * 5 / 3


def _geographic(places: Reals) -> Reals:
    latitude, longitude = (_PI * _degrees(places) / 180).T
    across = np.cos(longitude[:, None] - longitude)
    apart, summed = np.cos(latitude[:, None] - latitude), np.cos(latitude[:, None] + latitude)
    cosine = ((1 + across) * apart - (1 - across) * summed) / 2
    return np.floor(_EARTH_KM * np.arccos(cosine.clip(-1, 1)) + 1)


def _norms(places: Reals, order: float = 2) -> Reals:
    return np.linalg.norm(places[:, None] - places, order, axis=-1)


def _rounded(places: Reals, order: float) -> Reals:
    return np.floor(_norms(places, order) + 0.5)


_METRICS: dict[str, Callable[[Reals], Reals]] = {
    "GEO": _geographic,
    "ATT": lambda places: np.ceil(np.sqrt(np.square(places[:, None] - places).sum(axis=-1) / 10)),
    "CEIL_2D": lambda places: np.ceil(_norms(places)),
    **{
        f"{name}_{axes}D": partial(_rounded, order=order)
        for name, order in {"EUC": 2, "MAN": 1, "MAX": np.inf}.items()
        for axes in (2, 3)
    },
}
# One triangle by columns is the other by rows.
_TRIANGLES = {
    f"{side}{diagonal}_{order}": partial(indices, k=0 if diagonal else beside)
    for diagonal in ("", "_DIAG")
    for side, order, indices, beside in [
        ("UPPER", "ROW", np.triu_indices, 1),
        ("LOWER", "COL", np.triu_indices, 1),
        ("LOWER", "ROW", np.tril_indices, -1),
        ("UPPER", "COL", np.tril_indices, -1),
    ]
}


def is_tsplib(lines: Lines) -> bool:
    """Whether it opens with a keyword in capitals, or with two in any case, as no title does."""
    found = [match for text in lines.texts[:HEAD] if (match := _OPENING.match(text))]
    return sum(2 if match[1].isupper() else match[2] == ":" for match in found) > 1


def read_tsplib(lines: Lines) -> Tour:
    file = _File(lines)
    file.choice("TYPE", ["TSP", "ATSP"], "TSP")
    if "FIXED_EDGES_SECTION" in file.parts:
        raise file.part("FIXED_EDGES_SECTION").error(0, "fixed edges are not supported")
    metric = file.choice("EDGE_WEIGHT_TYPE", [*_METRICS, "EXPLICIT"])
    if metric == "EXPLICIT":
        drawn = [
            name for name in ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION") if name in file.parts
        ]
        return Tour(file.matrix(), file.places(drawn[0], "x y") if drawn else None)
    places = file.places("NODE_COORD_SECTION", "x y z" if metric.endswith("3D") else "x y")
    shown = _degrees(places)[:, ::-1] if metric == "GEO" else places[:, :2]
    with blaming(lines.origin):
        return Tour(_METRICS[metric](places), shown)


class _File:
    """Its parts: each is a line with a keyword, and the lines of numbers below that."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        found = {row: m for row, text in enumerate(lines.texts) if (m := _KEYWORD.match(text))}
        self.parts: dict[str, Lines] = {}
        self._words: dict[str, str] = {}
        for (start, match), stop in zip(found.items(), [*list(found)[1:], len(lines)], strict=True):
            name = match[1].upper()
            if name in self.parts and name != "COMMENT":
                raise lines.error(start, f"{name} is given twice; a file holds one problem")
            self.parts[name], self._words[name] = lines[start:stop], match[2].upper()
        heading = self.part("DIMENSION")
        self.cities = heading.count(0, self._words["DIMENSION"])
        with blaming(heading.place(0)):
            check_cities(self.cities)

    def part(self, name: str) -> Lines:
        if name not in self.parts:
            raise self._lines.error(-1, f"the file ends with no {name}. Is it cut off?")
        return self.parts[name]

    def choice(self, name: str, known: list[str], default: str = "") -> str:
        if default and name not in self.parts:
            return default
        part, word = self.part(name), self._words[name]
        if word not in known:
            raise part.error(0, f"{name} is {word[:40]!r}, and hopfab reads {listing(known)}")
        return word

    def places(self, name: str, axes: str) -> Reals:
        """Coordinates, in the order of the cities' numbers."""
        part = self.part(name)
        table = part[1:].table(f"city {axes}")
        part.check_count(len(table), self.cities, "cities")
        left = set(range(1, self.cities + 1))
        for row, city in enumerate(table[:, 0].tolist(), 1):
            if city not in left:
                raise part.error(row, f"city {city:g} is repeated, or not in 1 to {self.cities}")
            left.remove(city)
        return table[table[:, 0].argsort(), 1:]

    def matrix(self) -> Reals:
        layout = self.choice("EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *_TRIANGLES])
        part, distances = self.part("EDGE_WEIGHT_SECTION"), np.zeros((self.cities,) * 2)
        values = [value for row in range(1, len(part)) for value in part.values(row)]
        if layout == "FULL_MATRIX":
            part.check_count(len(values), distances.size, "distances")
            return np.reshape(values, distances.shape)
        rows, columns = _TRIANGLES[layout](self.cities)
        part.check_count(len(values), len(rows), "distances")
        distances[rows, columns] = distances[columns, rows] = values
        return distances
