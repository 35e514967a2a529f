from datetime import UTC, datetime, timedelta

import pytest
from PIL import Image
from PIL.TiffImagePlugin import IFDRational

from signsight import SignsightError
from signsight.geo import Position, Trace, photo_position

NOON = datetime(2025, 6, 1, 12, tzinfo=UTC)
FIX = {1: "S", 2: (33, 30, 36), 3: "W", 4: (70, 15, 0)}


@pytest.fixture
def photo(tmp_path):
    def position(gps, details=None):
        exif = Image.Exif()
        exif[0x8825], exif[0x8769] = gps, details or {}
        Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", exif=exif)
        return photo_position(tmp_path / "a.jpg")

    return position


@pytest.fixture
def trace(tmp_path):
    """Of segments of (latitude, longitude, time). Gives the position by seconds after noon."""

    def read(*segments):
        point = '<trkpt lat="{}" lon="{}"><time>2025-06-01T{}</time></trkpt>'
        body = "".join(f"<trkseg>{''.join(point.format(*p) for p in s)}</trkseg>" for s in segments)
        (tmp_path / "a.gpx").write_text(f'<gpx version="1.1"><trk>{body}</trk></gpx>', "utf-8-sig")
        found = Trace(tmp_path / "a.gpx")
        return lambda seconds: found.at(NOON + timedelta(seconds=seconds))

    return read


def test_a_photo_gives_its_place_heading_and_time(photo):
    gps = FIX | {17: 271.5, 29: "2025:06:01", 7: (12, 0, 0)}
    assert photo(gps) == Position(pytest.approx(-33.51), -70.25, 271.5, NOON)


def test_the_cameras_clock_gets_no_zone_that_it_lacks(photo):
    taken = {0x9003: "2025:06:01 14:00:00"}
    assert photo(FIX, taken).time == datetime(2025, 6, 1, 14)
    assert photo(FIX, taken | {0x9011: "+02:00"}).time == NOON


def test_malformed_extras_do_not_cost_the_place(photo):
    gps = FIX | {2: (33, 30, IFDRational(0, 0)), 17: IFDRational(0, 0), 29: "soon"}
    assert photo(gps, {0x9003: "0000:00:00 00:00:00"}) == Position(-33.5, -70.25)


@pytest.mark.parametrize(
    "gps",
    [
        {}, FIX | {9: "V"}, FIX | {2: (0, 0, 0), 4: (0, 0, 0)}, FIX | {2: (95, 0, 0)},
        FIX | {1: ""}, FIX | {2: (IFDRational(0, 0),) * 3}, {1: "N", 2: (50, 0, 0)},
    ],
)  # fmt: skip
def test_a_void_fix_is_no_position(photo, gps):
    assert photo(gps) is None


def test_a_trace_is_interpolated_whatever_its_zones_and_order(trace):
    at = trace([(50, 8.002, "14:00:20+02:00"), (50, 8, "12:00:00Z"), (50, 8.001, "12:00:10")])
    assert (at(15).latitude, at(15).longitude, at(15).heading) == pytest.approx((50, 8.0015, 90))
    assert [at(second) is None for second in (-0.1, 0, 20, 20.1)] == [True, False, False, True]


def test_nothing_is_invented_between_segments_or_in_a_gap(trace):
    first = [(50, 8, "12:00:00Z"), (50.001, 8, "12:00:10Z")]
    at = trace(first, [(50.002, 8, "12:00:20Z"), (50.003, 8, "12:00:30Z"), (50.1, 8, "12:09:00Z")])
    assert [at(second) is None for second in (5, 15, 25, 200)] == [False, True, False, True]


def test_a_waiting_vehicle_keeps_its_place_and_heading(trace):
    at = trace([(50.001, 8, "12:00:00Z"), (50, 8, "12:00:10Z"), (50, 8.000001, "12:05:00Z")])
    assert (at(200).latitude, at(200).heading) == pytest.approx((50, 180), abs=0.1)
    assert trace([(50, 8, "12:00:00Z"), (50, 8, "12:00:10Z")])(5).heading is None


def test_the_antimeridian_is_crossed_the_short_way(trace):
    at = trace([(-17, 179.999, "12:00:00Z"), (-17, -179.999, "12:00:20Z")])
    assert (at(15).longitude, at(15).heading) == pytest.approx((-179.9995, 90))


@pytest.mark.parametrize(
    "content",
    [
        b"", b"\xff\xfe", b"<gpx", b"<kml/>",
        b'<gpx><trk><trkseg><trkpt lat="1" lon="2"/></trkseg></trk></gpx>',
        b'<gpx><trk><trkseg><trkpt lat="north" lon="2"/></trkseg></trk></gpx>',
    ],
)  # fmt: skip
def test_an_unusable_trace_is_named(tmp_path, content):
    (tmp_path / "a.gpx").write_bytes(content)
    with pytest.raises(SignsightError, match=r"a\.gpx"):
        Trace(tmp_path / "a.gpx")
