"""One step with all that it needs. Points whose jobs have the same key share the outcome."""

import functools
import hashlib
import importlib.metadata
import json
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hopfab.analog.scale import Scale
from hopfab.golden.errors import InputError
from hopfab.studies.keywords import SCALE
from hopfab.studies.steps import STEPS, Figures
from hopfab.toolchain import ToolError
from hopfab.workers.parcels import Parcel

_version = functools.cache(importlib.metadata.version)


@dataclass(frozen=True)
class Outcome:
    """What a job gave.

    Attributes:
        figures: Its columns of the table.
        network: The one that it made, as saved.
        failure: Why it was refused, or its check failed.
        final: False if it failed by accident, such as a missing tool, and may yet succeed.
    """

    figures: Figures = field(default_factory=dict)
    network: bytes = b""
    failure: str | None = None
    final: bool = True


@dataclass(frozen=True)
class Job:
    """A table's name, and its keywords with files as parcels."""

    step: str
    keywords: dict[str, Any]

    @functools.cached_property
    def key(self) -> str:
        """A digest of all that the outcome depends on."""
        recipe = _version("hopfab"), self.step, self.keywords
        text = json.dumps(recipe, sort_keys=True, default=lambda parcel: parcel.digest)
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    def run(self) -> Outcome:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                figures = STEPS[self.step](**self._arguments(Path(scratch)))
            except (InputError, ToolError) as error:
                final = isinstance(error, InputError)
                return Outcome(failure=_without(scratch, str(error)), final=final)
            except Exception as error:  # whatever befalls one point, the others go on
                return Outcome(failure=_without(scratch, repr(error)), final=False)
        network, failure = figures.pop("network", b""), figures.pop("failure", None)
        figures = {name: value for name, value in figures.items() if value is not None}
        return Outcome(figures, network, failure and _without(scratch, failure))

    def _arguments(self, scratch: Path) -> dict[str, Any]:
        arguments = dict(self.keywords)
        for name, value in self.keywords.items():
            if isinstance(value, Parcel):
                paths = value.unpack(scratch / name)
                arguments[name] = paths if len(paths) > 1 else paths[0]
        if scale := {name: arguments.pop(name) for name in SCALE if name in arguments}:
            arguments["scale"] = Scale(**scale)
        return arguments


def _without(scratch: str, message: str) -> str:
    """Names files as the user does, and so the same on every worker."""
    return re.sub(rf"{re.escape(scratch)}/\w+/(\d+/)?", "", message)
