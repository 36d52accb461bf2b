"""Takes every point through its steps: first the networks, then all that is measured."""

import logging
from collections.abc import Iterable
from concurrent.futures import as_completed

from hopfab.golden.progress import progress
from hopfab.studies.jobs import Job, Outcome
from hopfab.studies.keywords import MAKERS, ON_NETWORK
from hopfab.studies.notebook import Notebook
from hopfab.studies.study import Point, Study, keywords_at
from hopfab.studies.table import Row
from hopfab.workers import WorkerDied, Workers
from hopfab.workers.parcels import Parcel

_log = logging.getLogger(__name__)


class Run:
    """One sitting. ``outcomes`` holds each distinct job's by key, and ``ran`` counts the new."""

    def __init__(self, study: Study, notebook: Notebook, workers: Workers) -> None:
        self._study, self._notebook, self._workers = study, notebook, workers
        self._networks: dict[bytes, Parcel] = {}
        self.outcomes: dict[str, Outcome] = {}
        self.ran = 0

    def rows(self) -> list[Row]:
        points = list(self._study.points())
        makers = [step for step in self._study.steps if step in MAKERS]
        making = [[Job(step, keywords_at(point, step)) for step in makers] for point in points]
        self._finish((job for jobs in making for job in jobs), "networks")
        measuring = list(map(self._measurements, points, making))
        self._finish((job for jobs in measuring for job in jobs), "measurements")
        return [
            self._row(point, made + measured)
            for point, made, measured in zip(points, making, measuring, strict=True)
        ]

    def _measurements(self, point: Point, making: list[Job]) -> list[Job]:
        """They know a network by its content, so that settings which give the same share them."""
        network = point["network"].value if "network" in point else None
        for job in making:
            if not (content := self.outcomes[job.key].network):
                return []
            network = self._networks.setdefault(content, Parcel.of({"network.npz": content}))
        return [
            Job(
                step,
                keywords_at(point, step) | ({"network": network} if step in ON_NETWORK else {}),
            )
            for step in self._study.steps
            if step not in MAKERS
        ]

    def _finish(self, jobs: Iterable[Job], what: str) -> None:
        distinct = {job.key: job for job in jobs}
        self.outcomes |= {key: found for key in distinct if (found := self._notebook.get(key))}
        left = [job for key, job in distinct.items() if key not in self.outcomes]
        if distinct:
            _log.info("Running %d of %d %s", len(left), len(distinct), what)
        self.ran += len(left)
        # Dask blames a death on every job that the worker held, so each has another try, alone.
        for suspect in self._attempt(left, what):
            self._attempt([suspect], what)

    def _attempt(self, jobs: list[Job], what: str) -> list[Job]:
        """Notes each outcome as it comes, and gives the jobs whose worker died."""
        futures, lost = {self._workers.submit(Job.run, job): job for job in jobs}, []
        for future in progress(as_completed(futures), what, len(jobs)):
            job = futures[future]
            try:
                outcome = self._workers.result(future)
            except WorkerDied as error:
                outcome = Outcome(failure=str(error), final=False)
                lost.append(job)
            self.outcomes[job.key] = outcome
            if outcome.final:
                self._notebook.put(job.key, outcome)
        return lost

    def _row(self, point: Point, jobs: list[Job]) -> Row:
        row, failures = {column: setting.shown for column, setting in point.items()}, []
        for job in jobs:
            outcome = self.outcomes[job.key]
            row |= outcome.figures
            if outcome.failure:
                failures.append(f"{job.step}: {outcome.failure}")
        return row | {"passed": not failures, "failure": "; ".join(failures) or None}
