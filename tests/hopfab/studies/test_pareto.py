import pytest

from hopfab.report import figures, sweeps
from hopfab.studies.pareto import contests

AXES = ["seed", "fit.lanes", "recall.noise"]


def point(lanes, luts, time, recall, noise=0.1, seed=0, passed=True):
    figures = {"luts": luts, "recall_us": time, "recall": recall, "passed": passed}
    return dict(zip(AXES, (seed, lanes, noise), strict=True)) | figures


def test_the_front_is_of_sound_designs_by_their_means_and_under_the_same_noise():
    rows = [
        point(1, 100, 9, 0.9),
        point(2, 200, 5, 0.9),
        point(3, 300, 5, 0.9),  # larger, for nothing
        point(4, 300, 6, 0.95),
        point(5, 200, 5, 1.0),  # lucky in one seed
        point(5, 200, 5, 0.6, seed=1),
        point(6, 10, 1, 1.0, passed=False),
        point(3, 300, 5, 0.2, noise=0.3),
    ]
    found = contests(rows, AXES)
    fronts = [[design.rows[0]["fit.lanes"] for design in contest.front] for contest in found]
    assert fronts == [[1, 2, 4], [3]]

    drawing = sweeps.fronts(found, AXES, "recall")
    rings = drawing.axes[0].collections[1].get_offsets()
    assert rings.tolist() == [[100, 9], [200, 5], [300, 6]]
    assert figures.png(drawing).startswith(b"\x89PNG")


@pytest.mark.parametrize("task", ["train.holdout", "train.test_every", "recall.held"])
def test_an_easier_task_beats_no_design(task):
    rows = [point(1, 100, 9, 1.0) | {task: "easy"}, point(1, 100, 9, 0.8) | {task: "hard"}]
    found = contests(rows, [task])
    assert [design.quality for contest in found for design in contest.front] == [1.0, 0.8]
