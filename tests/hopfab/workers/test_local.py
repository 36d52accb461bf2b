import os
import sys

import pytest

import hopfab
from hopfab.studies.jobs import Job, Outcome
from hopfab.workers import hire


def test_a_point_that_kills_its_worker_fails_alone(tmp_path, icons, monkeypatch):
    def run(job):
        if job.keywords["seed"] == 1:
            os._exit(9)
        return Outcome({"threads": os.environ["OPENBLAS_NUM_THREADS"]})

    run.__qualname__ = "<locals>"  # so that it is sent whole
    monkeypatch.setattr(Job, "run", run)
    problem = icons.parent / "problems" / "petersen.txt"
    rows = hopfab.sweep({"seed": range(6), "solve": {"problem": problem}}, tmp_path, workers=2).rows
    assert [row["threads"] for row in rows] == ["1", None, "1", "1", "1", "1"]
    assert "worker died" in rows[1]["failure"]


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(hopfab.ToolError, match=r"hopfab\[cluster\]"), hire(None, "cluster"):
        pass


@pytest.mark.parametrize(("count", "scheduler"), [(0, None), (2, "cluster")])
def test_a_wrong_number_of_workers_is_refused(count, scheduler):
    with pytest.raises(hopfab.InputError, match="--workers"):
        hire(count, scheduler)
