"""`track` from file to results. Red squares stand in for signs, so no test hangs on the weights."""

import itertools
import json
import threading
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

import signsight
from signsight.catalog import Label
from signsight.datasets.artwork import sign_face
from signsight.recognition.recognizer import Recognizer
from signsight.recognition.sightings import Sightings

GPX = """<gpx version="1.1"><trk><trkseg>
<trkpt lat="50" lon="8"><time>2025-06-01T12:00:00Z</time></trkpt>
<trkpt lat="50.001" lon="8"><time>2025-06-01T12:00:10Z</time></trkpt>
</trkseg></trk></gpx>"""


def red_square(self, picture):
    pixels = np.asarray(picture).astype(int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 1] > 120)
    boxes = [[columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]] if len(rows) else []
    probabilities = np.eye(len(self.labels))[[14] * len(boxes)]
    return Sightings(np.array(boxes, float).reshape(-1, 4), np.ones(len(boxes)), probabilities)


@pytest.fixture(autouse=True)
def squares(request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    if "shipped" not in request.node.name:
        monkeypatch.setattr(Recognizer, "sightings", red_square)


def street(sign=True, size=(160, 96), seed=0):
    noise = np.random.default_rng(seed).integers(100, 150, size[::-1], np.uint8)
    picture = Image.fromarray(noise).convert("RGB")
    if sign:
        picture.paste("red", (100, 10, 140, 50))
    return picture


def film(path, pictures=None, times=None, codec="h264", rotation=0, sound=0, **options):
    """By default three seconds at 10 frames/s, with a sign in frames 2 to 9."""
    pictures = pictures or [street(2 <= n < 10, seed=n) for n in range(30)]
    with av.open(f"file:{path}", "w", container_options=options) as container:
        stream = container.add_stream(codec, 10)
        stream.codec_context.width, stream.codec_context.height = pictures[0].size
        stream.codec_context.time_base = tick = Fraction(1, 1000 if times else 10)
        if rotation:
            stream.set_display_rotation(rotation)
        if sound:
            audio = container.add_stream("aac", 8000, layout="mono")
            silence = np.zeros((1, 8000 * sound), np.float32)
            samples = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
            samples.sample_rate, samples.pts = 8000, 0
            container.mux([*audio.encode(samples), *audio.encode()])
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_image(picture)
            frame.pts, frame.time_base = times[number] if times else number, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def decoded(path):
    with av.open(str(path)) as container:
        return list(container.decode(video=0))


def spans(tracks):
    return [(t.first_frame, t.last_frame, t.first_time, t.last_time) for t in tracks]


def test_the_shipped_models_follow_a_drawn_sign():
    pictures = [Image.new("RGB", (256, 160), "#9db4cf") for _ in range(8)]
    for number, picture in enumerate(pictures):
        face = sign_face("206").resize((44 + 3 * number,) * 2)
        picture.paste(face, (100 + 8 * number, 50 - 3 * number), face)
    assert [track.name for track in signsight.track(film("a.mp4", pictures))] == ["Stop"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}), ("a.MOV", {"sound": 5}), ("a.mkv", {"sound": 5}), ("a.ts", {}),
        ("a.avi", {"codec": "mpeg4"}), ("a.webm", {"codec": "libvpx"}), ("a.h264", {}),
        ("a.flv", {}), ("concat:Straße %d.mp4", {}),
    ],
)  # fmt: skip
def test_common_files_are_read(name, options):
    assert spans(signsight.track(film(name, **options))) == [(2, 9, 0.2, 0.9)]


@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_a_phone_video_is_turned_upright(rotation):
    stored = [street().rotate(-rotation, expand=True)] * 4
    (track,) = signsight.track(film("a.mp4", stored, rotation=rotation))
    assert track.xyxy == pytest.approx((100, 10, 140, 50), abs=2)


def test_uneven_times_are_reported_and_kept_in_the_saved_video():
    times = [500, 530, 560, 900, 1500, 1520, 2400, 2450]
    video = film("a.mkv", [street(n > 1) for n in range(8)], times)
    assert spans(signsight.track(video, save="b.mp4")) == [(2, 7, 0.06, 1.95)]
    assert [round(frame.time * 1000) + 500 for frame in decoded("b.mp4")] == times


def test_joined_recordings_keep_one_clock(tmp_path):
    (tmp_path / "both.ts").write_bytes(film(tmp_path / "a.ts").read_bytes() * 2)
    tracks = []
    with pytest.raises(signsight.SignsightError, match="damaged"):  # The join breaks a count.
        tracks.extend(signsight.track("both.ts"))
    assert spans(tracks) == [(2, 9, 0.2, 0.9), (32, 39, 3.2, 3.9)]


def test_reduced_frames_give_boxes_in_the_sources_pixels():
    (track,) = signsight.track(film("a.mp4"), max_side=100, save="b.mp4")
    assert track.xyxy == pytest.approx((100, 10, 140, 50), abs=3)
    assert decoded("b.mp4")[0].width == 100


def test_a_folder_is_read_in_natural_order_past_a_bad_frame(command, tmp_path):
    for number in range(12):
        street(number >= 8).save(f"{number}.png")
    (tmp_path / "3.png").write_text("junk")
    outcome = command("track", ".", "--fps", 2, "--json")
    track, failure = outcome.records
    assert (outcome.status, track["first_frame"], track["last_time"]) == (1, 8, 5.5)
    assert "3.png" in failure["error"]


def test_the_saved_video_suits_a_browser_and_shows_the_sign(tmp_path):
    list(signsight.track([street(size=(161, 97))] * 6, save="new/a.mp4"))
    content, frames = (tmp_path / "new/a.mp4").read_bytes(), decoded("new/a.mp4")
    assert content.index(b"moov") < content.index(b"avcC") < content.index(b"mdat")
    assert [(f.format.name, f.width, f.height) for f in frames] == [("yuv420p", 162, 98)] * 6
    first, last = (frames[n].to_ndarray(format="rgb24").astype(int) for n in (0, -1))
    assert [(np.ptp(p[:, :90], axis=2) > 60).sum() > 300 for p in (first, last)] == [False, True]
    assert last[30, 120] == pytest.approx((255, 0, 0), abs=12)


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {"movflags": "+faststart"}), ("a.mkv", {}), ("a.avi", {})],
)
def test_a_file_cut_off_gives_its_signs_and_an_error(command, tmp_path, name, options):
    content = film(tmp_path / name, **options).read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) * 2 // 3])
    (tmp_path / "a.gpx").write_text(GPX)
    mapping = "--gpx", "a.gpx", "--offset", 0, "--geojson", "a.geojson"
    outcome = command("track", name, "--json", "--save", "b.mp4", *mapping)
    track, failure = outcome.records
    assert (outcome.status, outcome.err.count("\n"), track["last_frame"]) == (1, 1, 9)
    assert failure["source"] == name and "cut off" in failure["error"]
    assert 10 < len(decoded("b.mp4")) < 30
    assert len(json.loads((tmp_path / "a.geojson").read_text())["features"]) == 1


def test_signs_after_a_damaged_stretch_are_found_too(command, tmp_path):
    video = film(tmp_path / "a.mp4", [street(n > 24, seed=n) for n in range(30)], codec="mpeg4")
    content = bytearray(video.read_bytes())
    content[len(content) // 3 : len(content) // 2] = bytes(len(content) // 2 - len(content) // 3)
    video.write_bytes(content)
    outcome = command("track", video)
    assert (outcome.status, "0:02.9" in outcome.out, "damaged" in outcome.err) == (1, True, True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", "", "empty"),
        ("a.mp4", "junk" * 99, "not a video"),
        ("a.mp4", "ffconcat version 1.0\nfile other.ts\n", "not a video"),
        (
            "a.m3u8",
            "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.ts\n#EXT-X-ENDLIST",
            "not a",
        ),
        ("concat:other.ts", None, "no such file"),
        ("file:other.ts", None, "no such file"),
    ],
)
def test_only_the_named_video_file_is_read(command, tmp_path, name, content, cause):
    film("other.ts", [street()] * 4)
    if content is not None:
        (tmp_path / name).write_text(content)
    outcome = command("track", name, "--save", "b.mp4")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert cause in outcome.err and not (tmp_path / "b.mp4").exists()


@pytest.mark.parametrize(
    "options",
    [
        "--save a.mp4", "--save mine.mp4", "--save b.avi", "--crops a.gpx", "--fps 5",
        "--max-side 0", "--geojson a.geojson", "--gpx a.gpx", "--offset 3",
        "--gpx a.gpx --start noon", "--gpx a.gpx --start 2025-06-01T12:00:00",
        "--gpx a.gpx --offset nan", "--gpx a.gpx --offset 0 --geojson a.gpx",
    ],
)  # fmt: skip
def test_a_wrong_call_gets_one_line_and_changes_nothing(command, tmp_path, options):
    (tmp_path / "mine.mp4").write_bytes(film(tmp_path / "a.mp4", [street()] * 3).read_bytes())
    (tmp_path / "a.gpx").write_text(GPX)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    outcome = command("track", "a.mp4", *options.split())
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_second_run_replaces_its_own_results_but_not_a_namesakes(command, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        film(f"{folder}/drive.mp4", [street()] * 3)
    runs = [
        command("track", f"{folder}/drive.mp4", "--crops", "crops", "--save", "c.mp4", "--json")
        for folder in "aba"
    ]
    first, other, again = (run.records[0]["crop"] for run in runs)
    assert first == again != other
    assert Image.open(first).size == pytest.approx((60, 60), abs=2)


def test_a_class_name_is_no_path(tmp_path):
    recognizer = Recognizer()
    info = recognizer.classifier.info
    recognizer.classifier.info = replace(info, labels=(Label("/../../x\0" + "ü" * 300),) * 15)
    list(recognizer.track([street()] * 3, crops="crops"))
    assert [path.parent.name for path in tmp_path.rglob("*.jpg")] == ["crops"]


@pytest.mark.parametrize(
    ("clock", "latitudes"),
    [
        (["--offset", 4.1], [50.0005]),
        (["--start", "2025-06-01T14:00:01.1+02:00"], [50.0002]),
        (["--start", "2025-06-01T12:00:00Z", "--offset", -0.9], [50]),
        (["--offset", 9.5], []),
    ],
)
def test_a_sign_is_placed_at_its_last_sighting(command, tmp_path, clock, latitudes):
    (tmp_path / "a.gpx").write_text(GPX)
    outcome = command(
        "track", film("a.mp4"), "--gpx", "a.gpx", *clock, "--geojson", "a.json", "--json"
    )
    features = json.loads((tmp_path / "a.json").read_text())["features"]
    assert [f["geometry"]["coordinates"] for f in features] == [[8, y] for y in latitudes]
    assert (outcome.status, "left out 1 sign" in outcome.err) == (0, not latitudes)
    for tags in (feature["properties"] for feature in features):
        assert (tags["traffic_sign"], tags["heading"], tags["source"]) == ("DE:206", 0, "a.mp4")
        assert tags["time"] == outcome.records[0]["position"]["time"]


def test_a_folders_frames_are_placed_by_their_exif():
    for number in range(4):
        exif = Image.Exif()
        exif[0x8825] = {1: "N", 2: (50 + number, 0, 0), 3: "E", 4: (8, 0, 0)}
        street(number < 3).save(f"{number}.jpg", exif=exif)
    assert [track.position.latitude for track in signsight.track(".")] == [52]


def test_a_live_source_drops_frames_and_never_lags(monkeypatch):
    busy, caught_up, seen = threading.Event(), threading.Event(), []

    def camera():
        for number in range(50):
            yield Image.new("RGB", (8, 8), (number, 0, 0))
            assert busy.wait(20)
        caught_up.set()

    def slow(self, picture):
        seen.append(picture.getpixel((0, 0))[0])
        busy.set()
        assert caught_up.wait(20)
        return red_square(self, picture)

    monkeypatch.setattr(Recognizer, "sightings", slow)
    list(signsight.track(camera(), live=True))
    assert seen == [0, 49]


def interrupt_at(count, monkeypatch):
    calls = itertools.count()

    def sightings(self, picture):
        if next(calls) == count:
            raise KeyboardInterrupt
        return red_square(self, picture)

    monkeypatch.setattr(Recognizer, "sightings", sightings)


def test_ctrl_c_ends_a_camera_and_keeps_the_results(monkeypatch, tmp_path):
    interrupt_at(10, monkeypatch)
    (track,) = signsight.track(itertools.repeat(street()), live=True, save="a.mp4", crops=".")
    assert (track.sightings, len(decoded("a.mp4"))) == (10, 10)
    assert (tmp_path / track.crop).is_file()


def test_ctrl_c_on_a_file_leaves_the_earlier_video_whole(monkeypatch, tmp_path):
    list(signsight.track(film("a.mp4"), save="b.mp4"))
    interrupt_at(10, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        list(signsight.track("a.mp4", save="b.mp4"))
    assert len(decoded("b.mp4")) == 30
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.mp4", "b.mp4"]


def test_a_number_names_a_camera(command, monkeypatch):
    video, opened = film("a.mp4", [street(False)] * 3), []

    def stand_in(number):
        opened.append(number)
        return av.open(video)

    monkeypatch.setattr("signsight.video.camera.open_camera", stand_in)
    assert [command("track", name).status for name in ("0", "/dev/video2")] == [0, 0]
    assert opened == [0, 2]
