import numpy as np
import pytest
from PIL import Image

from hopfab.golden.errors import InputError
from hopfab.readers import read_patterns

INK = np.array([[1, 0, 0, 0], [1, 1, 0, 0], [1, 0, 1, 1]], bool)


def drawn(ink, paper, dtype=np.uint8):
    return Image.fromarray(np.array([paper, ink], dtype)[INK.astype(int)])


def picture(path):
    patterns = read_patterns(path)
    return (patterns.values.reshape(patterns.shape) > 0).tolist()


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("one bit.pbm", drawn(0, 255).convert("1")),
        ("PALETTE.GIF", drawn((0, 0, 160), (255, 255, 200)).convert("P")),
        ("lossy.jpg", drawn(0, 255)),
        ("print.tif", drawn(0, 255).convert("CMYK")),
        ("pencil.png", drawn(200, 255)),
        ("dim.png", drawn(5, 90)),
        ("deep.png", drawn(3000, 60000, np.uint16)),
        ("deep.pgm", drawn(3000, 60000, np.uint16)),
        ("real.tif", drawn(0.1, 0.9, np.float32)),
        ("black on clear.png", drawn((0, 0, 0, 255), (0, 0, 0, 0))),
        ("white on clear.png", drawn((255, 255, 255, 255), (0, 0, 0, 0))),
        ("faint on clear.png", drawn((0, 100), (0, 0))),
    ],
)
def test_ink_is_plus_one(tmp_path, name, image):
    image.save(tmp_path / name)
    assert picture(tmp_path / name) == INK.tolist()


@pytest.mark.parametrize(("tone", "ink"), [(0, True), (255, False)])
def test_a_picture_of_one_tone(tmp_path, tone, ink):
    drawn(tone, tone).save(tmp_path / "flat.png")
    assert picture(tmp_path / "flat.png") == np.full(INK.shape, ink).tolist()


def test_white_paper_with_a_clear_corner_is_not_ink(tmp_path):
    image = drawn((0, 255), (255, 255))
    image.putpixel((3, 0), (0, 0))
    image.save(tmp_path / "corner.png")
    assert picture(tmp_path / "corner.png") == INK.tolist()


def test_a_picture_is_turned_as_its_exif_says(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    drawn(0, 255).rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)
    assert picture(tmp_path / "turned.png") == INK.tolist()


def test_each_frame_is_a_pattern(tmp_path):
    drawn(0, 255).save(tmp_path / "two.tif", save_all=True, append_images=[drawn(255, 0)])
    assert (read_patterns(tmp_path).values > 0).tolist() == [[*INK.flat], [*~INK.ravel()]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"P1\n4 3\n1 0 0 0 1", "cut off"),
        (b"P4\n5000 5000\n", "at most 16,384 units"),
        (b"1,0,1", "not an image"),
    ],
)
def test_a_bad_image_is_refused(tmp_path, content, message):
    (tmp_path / "bad.pbm").write_bytes(content)
    with pytest.raises(InputError, match=r"bad\.pbm.*" + message):
        read_patterns(tmp_path / "bad.pbm")


def test_the_letters(data):
    letters = read_patterns(data / "letters")
    assert "".join(letters.names) == "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    assert letters.shape == (13, 8)
    assert (letters.values.mean(axis=1) < 0).all()


def test_images_and_paths_from_python_are_read_as_the_files_are(tmp_path):
    (tmp_path / "a.pbm").write_text("P1 3 2 1 0 0 1 1 0")
    with Image.open(tmp_path / "a.pbm") as image:
        for source in (image, [image.convert("RGB")], tmp_path.glob("*.pbm")):
            patterns = read_patterns(source)
            assert patterns.values.tolist() == [[1, -1, -1, 1, 1, -1]]
            assert patterns.shape == (2, 3)


def test_a_second_image_in_a_raw_bitmap_is_not_dropped(tmp_path):
    (tmp_path / "two.pbm").write_bytes(b"P4\n# first\n9 1\n\xf0\x00P4 9 1\n\x0f\x80")
    with pytest.raises(InputError, match="another image starts at byte 17"):
        read_patterns(tmp_path / "two.pbm")
