import os
import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import signsight
from signsight import SignsightError, images

PIXELS = np.random.default_rng(0).integers(256, size=(6, 10, 3)).astype(np.uint8)
PICTURE = Image.fromarray(PIXELS)


def encoded(picture, format="PNG", **options):
    file = BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


@pytest.mark.parametrize("format", ["PNG", "BMP", "TIFF", "PPM", "GIF"])
def test_lossless_formats_give_the_same_pixels_under_any_name(format, tmp_path):
    path = tmp_path / "größe 1.JPG"
    path.write_bytes(encoded(PICTURE, format))
    for source in (path, str(path), path.read_bytes()):
        assert np.array_equal(images.load(source), PIXELS)


@pytest.mark.parametrize(
    ("mode", "format"),
    [("CMYK", "JPEG"), ("RGB", "JPEG"), ("RGB", "WEBP"), ("RGB", "AVIF"), ("RGB", "HEIF")],
)
def test_lossy_formats_keep_their_colours(mode, format, stop):
    if format == "HEIF":
        pytest.importorskip("pillow_heif").register_heif_opener()
    loaded = images.load(encoded(stop.convert(mode), format, quality=95, progressive=True))
    assert np.abs(np.asarray(loaded, int) - stop).mean() < 5


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_sixteen_bit_grey_is_scaled_not_clipped(format):
    grey = PIXELS[..., 0]
    loaded = images.load(encoded(Image.fromarray(grey.astype(np.uint16) * 257), format))
    assert np.array_equal(loaded, np.stack([grey] * 3, -1))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparent_pixels_are_white(mode):
    picture = Image.new("RGBA", (2, 1), (0, 0, 0, 0))
    picture.putpixel((1, 0), (90, 90, 90, 255))
    loaded = images.load(encoded(picture.quantize() if mode == "P" else picture.convert(mode)))
    assert np.asarray(loaded).tolist() == [[[255] * 3, [90] * 3]]


STORED_AS = {
    2: np.fliplr(PIXELS),
    3: np.rot90(PIXELS, 2),
    4: np.flipud(PIXELS),
    5: PIXELS.transpose(1, 0, 2),
    6: np.rot90(PIXELS),
    7: np.rot90(PIXELS, 2).transpose(1, 0, 2),
    8: np.rot90(PIXELS, -1),
}


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_every_exif_orientation_comes_upright(orientation, format):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(Image.fromarray(STORED_AS[orientation]), format, exif=exif)
    assert np.array_equal(images.load(data), PIXELS)
    assert np.array_equal(images.load(Image.open(BytesIO(data))), PIXELS)


def test_a_malformed_exif_tag_does_not_stop_the_rotation():
    orientation = struct.pack("<HHII", 0x0112, 3, 1, 6)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + orientation + resolution_as_text + bytes(4)
    assert images.load(encoded(PICTURE, "JPEG", exif=exif)).size == (6, 10)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"<html></html>", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 5 5\n", "not a picture"),
        (encoded(PICTURE)[:90], "damaged"),
        ("no/such/file.png", "No such file"),
        (PIXELS / 255, "float64"),
        (PIXELS.transpose(2, 0, 1), r"\(3, 6, 10\)"),
        (PIXELS[:0], "no pixels"),
        (7, "int"),
        (PICTURE.convert("I"), "32-bit"),
        (PIXELS.astype(np.float32), "float32.*convert it to uint8"),
        (PIXELS.astype(np.int64), "int64"),
        (PIXELS > 99, "bool"),
        (PIXELS.astype(np.uint16), "would be black"),
        (PIXELS.transpose(2, 0, 1)[None], "channels last"),
    ],
    ids=range(15),
)
def test_bad_input_names_its_cause(source, cause):
    with pytest.raises(SignsightError, match=cause):
        images.load(source)


@pytest.mark.parametrize("side", [16_000, 60_000])
def test_a_picture_past_the_limit_is_refused_from_its_header(side):
    data = bytearray(encoded(PICTURE))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(SignsightError, match="250 megapixels"):
        images.load(bytes(data))


@given(
    st.sampled_from(["PNG", "JPEG", "GIF", "TIFF", "BMP", "PPM", "WEBP", "AVIF"]),
    st.integers(0, 200),
    st.binary(max_size=2),
)
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_file_gives_a_picture_or_a_clear_error(format, place, junk):
    data = encoded(PICTURE, format)
    try:
        assert images.load(data[:place] + junk + data[place + 1 :]).mode == "RGB"
    except SignsightError as error:
        assert len(str(error).splitlines()) == 1


def test_folders_are_searched_in_natural_order_without_litter(tmp_path, write_pictures):
    wanted = ["2.png", "10.PNG", "sub/1.jpg"]
    write_pictures(
        tmp_path, [*wanted, "._2.png", "__MACOSX/2.png", "$RECYCLE.BIN/2.png", ".git/3.png"]
    )
    (tmp_path / "Thumbs.db").write_text("x")
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert list(images.find_pictures([tmp_path])) == [str(tmp_path / name) for name in wanted]


def test_a_closed_folder_or_an_impossible_name_fails_alone(tmp_path, write_pictures, monkeypatch):
    write_pictures(tmp_path, ["a/1.png", "b/2.png", "c/3.png"])
    scandir = os.scandir

    def guarded(folder):
        if folder == str(tmp_path / "b"):
            raise PermissionError(13, "Permission denied", folder)
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", guarded)
    found = [str(tmp_path / name) for name in ("a/1.png", "b", "c/3.png")]
    assert list(images.find_pictures(["", "x" * 999, tmp_path])) == ["", "x" * 999, *found]


def test_cmyk_without_adobes_marker_is_not_inverted(stop):
    # Pillow stores the inks inverted, so inverting them first stores them plain.
    data = encoded(stop.convert("CMYK").point(lambda ink: 255 - ink), "JPEG", quality=95)
    marker = data.index(b"\xff\xee\x00\x0eAdobe")
    plain = data[:marker] + data[marker + 16 :]
    assert np.abs(np.asarray(images.load(plain), int) - stop).mean() < 2


@pytest.mark.parametrize("format", ["WEBP", "AVIF", "HEIF"])
def test_phone_formats_are_turned_once(format, stop):
    if format == "HEIF":
        pytest.importorskip("pillow_heif").register_heif_opener()
    upright, exif = stop.resize((128, 96)), Image.Exif()
    exif[0x0112] = 6
    data = encoded(upright.rotate(90, expand=True), format, exif=exif.tobytes(), quality=95)
    for source in (data, data.replace(b"ftypheic", b"ftypmif1")):
        assert np.abs(np.asarray(images.load(source), int) - upright).mean() < 5


@pytest.mark.parametrize("format", ["PNG", "WEBP"])
def test_unreadable_exif_leaves_the_pixels(format):
    data = encoded(PICTURE, format, exif=b"Exif\0\0garbage!", lossless=True)
    assert np.array_equal(images.load(data), PIXELS)


def test_sixteen_bit_grey_keeps_its_transparent_value():
    data = encoded(Image.fromarray(np.array([[0, 1000, 1001]], np.uint16)), transparency=1000)
    assert np.asarray(images.load(data))[0, :, 0].tolist() == [0, 255, 3]


def test_arrays_of_any_stride_or_byte_order():
    from_opencv, deep = PIXELS[..., ::-1].copy(), PIXELS.astype(np.uint16) * 257
    for array in (from_opencv[..., ::-1], np.asfortranarray(PIXELS), deep, deep.astype(">u2")):
        assert np.array_equal(images.load(array), PIXELS)


@pytest.mark.parametrize("source", [BytesIO(b"a\nb\n"), bytearray(b"abc")], ids=["file", "buffer"])
def test_an_open_file_or_a_buffer_is_one_failure(source):
    [failure] = signsight.Recognizer().predict_many(source)
    assert type(source).__name__ in failure.error


@pytest.mark.parametrize("orientation", STORED_AS)
def test_boxes_are_in_the_upright_photo(orientation, street):
    # predict decodes the large one at half its size.
    size, side = ((1600, 1400), 400) if orientation == 6 else ((320, 200), 80)
    turn = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}[orientation]
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = street(size, ("206", 200, 20, side)).transpose(Image.Transpose(turn))
    data = encoded(stored, "JPEG", exif=exif, quality=90)
    for sign in (signsight.predict(data), signsight.detect(data)[0]):
        assert sign.name == "Stop"
        assert sign.xyxy == pytest.approx((200, 20, 200 + side, 20 + side), abs=side / 8)
