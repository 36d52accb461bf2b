import pytest

import hopfab
from hopfab.readers import read_matrix

READERS = {
    "0\t{}\n{}\t0\n": lambda path: read_matrix(path).sum(),
    "3 2\n1 2 {}\n2 3 {}\n": lambda path: hopfab.solve(path, sweeps=8).value,
}


@pytest.mark.parametrize("text", READERS)
def test_a_comma_that_may_mark_thousands_is_not_guessed_at(tmp_path, text):
    path = tmp_path / "numbers.txt"
    path.write_text(text.format("950", "1,200"))
    with pytest.raises(hopfab.InputError, match=r"line [23]: '1,200' may be thousands"):
        READERS[text](path)
    path.write_text(text.format("0,5", "1,200"))
    assert READERS[text](path) == pytest.approx(1.7)
