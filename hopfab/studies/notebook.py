"""What a study has finished: a file for each job, named by its key, whole or not there at all."""

import base64
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from hopfab import outputs
from hopfab.golden.atomic import replacing
from hopfab.studies.jobs import Outcome


@dataclass(frozen=True)
class Notebook:
    """The study's ``folder``: its table, and the outcomes in ``finished``."""

    folder: Path

    @property
    def table(self) -> Path:
        return self.folder / "results.csv"

    def check_writable(self) -> None:
        outputs.check_replaceable([self._page("new")])
        if not (self.table.is_file() and self._receipt(self.table.read_bytes()).exists()):
            outputs.check_replaceable([self.table])

    def get(self, key: str) -> Outcome | None:
        try:
            page = json.loads(self._page(key).read_bytes())
            return Outcome(page["figures"], base64.b64decode(page["network"]), page["failure"])
        except (FileNotFoundError, ValueError, LookupError, TypeError):  # as after a power cut
            return None

    def put(self, key: str, outcome: Outcome) -> None:
        network = base64.b64encode(outcome.network).decode()
        page = {"figures": outcome.figures, "failure": outcome.failure, "network": network}
        with replacing(self._page(key)) as draft:
            draft.write_text(json.dumps(page))

    def write_table(self, content: bytes) -> None:
        """A plain CSV has no place for a seal, so an empty file with its digest stands for one."""
        self.check_writable()
        self._receipt(content).parent.mkdir(parents=True, exist_ok=True)
        self._receipt(content).touch()
        with replacing(self.table) as draft:
            draft.write_bytes(content)

    def _page(self, key: str) -> Path:
        return self.folder / "finished" / f"{key}.json"

    def _receipt(self, content: bytes) -> Path:
        return self._page(hashlib.sha256(content).hexdigest()[:32]).with_suffix(".table")
