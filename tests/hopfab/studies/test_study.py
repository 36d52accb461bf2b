import inspect
import shutil

import pytest

import hopfab
from hopfab.analog.imperfections.kinds import BY_KEYWORD
from hopfab.arguments import CoreOptions
from hopfab.studies.keywords import SCALE, TABLES
from hopfab.studies.study import Study, keywords_at

NOT_SETTINGS = {"network", "output", "report", "junit", "evidence", "vcd", "plot", "scheduler"}
ONLY_IN_PYTHON = {"on_trial", "labels", "test_labels"}


@pytest.mark.parametrize("step", TABLES)
def test_a_table_takes_the_keywords_of_its_function(step):
    function = getattr(hopfab, "estimate_yield" if step == "yield" else step)
    core = CoreOptions.__annotations__
    groups = {"scale": SCALE, "core": core, "options": core, "imperfections": BY_KEYWORD}
    names = {k for name in inspect.signature(function).parameters for k in groups.get(name, [name])}
    drawing = {"noise", "samples"} if step == "recall" else set()
    assert set(TABLES[step]) == names - NOT_SETTINGS - ONLY_IN_PYTHON | drawing


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"recal": {}}, "did you mean recall"),
        ({"recall": {"nosie": 0.1}}, r"\[recall\] has no keyword 'nosie'; did you mean noise"),
        ({"recall": {"noise": [0.1, 10]}}, "recall.noise: .* from 0 to 0.5, not 10"),
        ({"recall": {"noise": float("nan")}}, "not nan"),
        ({"recall": {"noise": []}}, "empty list"),
        ({"recall": {"probes": "absent.csv"}}, "absent.csv: no such file"),
        ({"recall": 3}, "is a table"),
        ({"fit": {"lanes": [4, "8"]}}, "fit.lanes: .* not '8'"),
        ({"fit": {"lanes": True}}, "not True"),
        ({"fit": {"device": "ecp6"}}, "one of .*up5k"),
        ({"yield": {"series": "E7"}}, "yield.series"),
        ({"yield": {"r_min": "4M"}}, "milli"),
        ({"store": {"patterns": ".", "rule": ["hebb", "heb"]}}, "store.rule: .* not 'heb'"),
        ({"store": {}}, "needs patterns"),
        ({"network": "net.npz"}, "comes from one of"),
        ({"seed": range(400), "fit": {"seed": range(400)}}, "160,000 points"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(tables, message, icons, tmp_path):
    study = {"store": {"patterns": icons}} | tables
    if "patterns" in tables.get("store", ()):
        study["store"]["patterns"] = icons
    with pytest.raises(hopfab.InputError, match=message):
        hopfab.sweep(study, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_file_has_paths_from_its_own_folder_and_lists_in_lists(icons, tmp_path):
    shutil.copytree(icons, tmp_path / "my icons")
    (tmp_path / "study.toml").write_text(
        '\ufeffseed = [3, 4]\n[store]\npatterns = "my icons"\n'
        '[verify]\non = [["rtl", "spice"]]\nseed = 7\ntau = "100n"\n',
        encoding="utf-8",
    )
    first, second = Study.read(tmp_path / "study.toml").points()
    assert keywords_at(first, "verify") == {"seed": 7, "on": ["rtl", "spice"], "tau": 1e-7}
    stored = keywords_at(second, "store")
    assert stored["seed"] == 4
    assert stored["patterns"].contents["0/my icons/cup.pbm"] == (icons / "cup.pbm").read_bytes()


def test_the_examples_can_be_read(icons):
    counts = [len(list(Study.read(path).points())) for path in icons.parent.glob("studies/*.toml")]
    assert sorted(counts) == [12, 90]
