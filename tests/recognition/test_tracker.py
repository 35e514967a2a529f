"""The tracker's decisions, on made-up sightings. Each is (class, x, y, size[, probability])."""

import gc
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import signsight
from signsight.recognition.sightings import EVEN_SCORE, Sightings

THIRTY, SEVENTY, EIGHTY, NO_PASSING, STOP = 1, 4, 5, 9, 14
WIDTH, HEIGHT = 1280, 720


class Scripted(signsight.Recognizer):
    def sightings(self, picture):
        signs = picture.info["signs"]
        boxes, probabilities = np.zeros((len(signs), 4)), np.zeros((len(signs), len(self.labels)))
        for row, (class_id, x, y, size, *probability) in enumerate(signs):
            boxes[row] = x - size / 2, y - size / 2, x + size / 2, y + size / 2
            probabilities[row, class_id] = probability[0] if probability else 0.99
        scores = np.full(len(signs), EVEN_SCORE)
        return Sightings(boxes.clip(0, picture.size * 2), scores, probabilities)


def frames(script, size):
    picture = Image.new("RGB", size)
    for picture.info["signs"] in script:
        yield picture


@pytest.fixture(scope="module")
def follow():
    recognizer = Scripted(threads=1)
    return lambda script, fps=30, size=(WIDTH, HEIGHT), **options: list(
        recognizer.track(frames(script, size), fps=fps, **options)
    )


def drive(signs, fps, speed=25, seed=0):
    """Past signs of 0.75 m, each (class, metres right, up and ahead), with jittering boxes."""
    random, script = np.random.default_rng(seed), []
    for frame in range(int(max(sign[3] for sign in signs) / speed * fps)):
        script.append([])
        for class_id, right, up, ahead in signs:
            scale = 1400 / max(ahead - speed * frame / fps, 0.1)
            size = 0.75 * scale * random.uniform(0.95, 1.05)
            x, y = np.array([640 + right * scale, 400 - up * scale]) + random.normal(
                0, size / 40, 2
            )
            if size > 12 and 0 < x < WIDTH and y > 0:
                script[-1].append((class_id, x, y, size))
    return script


def classes(tracks):
    return sorted(track.class_id for track in tracks)


def test_a_sign_comes_once_with_its_frames_and_times(follow):
    (track,) = follow([[]] * 6 + [[(STOP, 90, 90, 30 + n)] for n in range(10)] + [[]] * 3)
    assert (track.track_id, track.code, track.name, track.sightings) == (1, "206", "Stop", 10)
    assert (track.first_frame, track.last_frame, track.best_frame) == (6, 15, 15)
    assert (track.first_time, track.last_time) == (0.2, 0.5)
    assert track.xyxy == (70.5, 70.5, 109.5, 109.5)
    assert track.confidence == pytest.approx(0.99, abs=0.02)


@pytest.mark.parametrize(("fps", "speed"), [(60, 35), (30, 25), (10, 25), (5, 20), (2, 10), (1, 7)])
def test_stacked_and_repeated_signs_are_each_one(follow, fps, speed):
    posts = [
        (SEVENTY, 4, 2, 70),
        (NO_PASSING, 4, 1.2, 70),
        (SEVENTY, -5, 2, 70),
        (SEVENTY, 4, 2, 105),
    ]
    tracks = follow(drive(posts, fps, speed), fps)
    assert classes(tracks) == [SEVENTY] * 3 + [NO_PASSING]
    assert sorted(track.track_id for track in tracks) == [1, 2, 3, 4]


@pytest.mark.parametrize("seed", range(3))
def test_misses_do_not_split_or_swap_signs(follow, seed):
    script = drive([(SEVENTY, 4, 2, 60), (NO_PASSING, 4, 1.2, 60)], 30, 15, seed)
    random = np.random.default_rng(seed)
    script = [[sign for sign in signs if random.random() > 0.3] for signs in script]
    script[65:90] = [[]] * 25  # A lorry, while the signs speed up.
    tracks = follow(script)
    assert classes(tracks) == [SEVENTY, NO_PASSING]
    assert all(track.first_frame < 10 and track.last_frame > 90 for track in tracks)


def test_the_next_sign_in_the_same_place_is_another(follow):
    approach = [[(STOP, 90, 90, 22 + 3 * n)] for n in range(12)]
    other = [[(SEVENTY, 90, 90, 55)]] * 8
    tracks = follow(approach + [[]] * 5 + approach + [[]] * 15 + other)
    assert classes(tracks) == [SEVENTY, STOP, STOP]


def test_a_tram_may_pass_a_waiting_car(follow):
    waiting = [[(STOP, 90, 90, 40)]] * 15
    assert classes(follow(waiting + [[]] * 25 + waiting, fps=5)) == [STOP]


def test_near_sightings_outweigh_any_number_of_far_ones(follow):
    far, near = [[(THIRTY, 90, 90, 22)]] * 300, [[(EIGHTY, 90, 90, 26 + 3 * n)] for n in range(10)]
    (track,) = follow(far + near, size=(200, 200))
    assert (track.class_id, track.first_frame, track.top[1].class_id) == (EIGHTY, 0, THIRTY)


@pytest.mark.parametrize(
    "script",
    [
        pytest.param([[(STOP, 90, 90, 15)]] * 30, id="far"),
        pytest.param([[(STOP, 90, 90, 50)]] * 2, id="glimpsed"),
        pytest.param([[(STOP, 90, 90, 50, 0.3)]] * 30, id="doubtful"),
        pytest.param(([[(STOP, 90, 90, 50)]] + [[]] * 9) * 12, id="flickering"),
        pytest.param([[(n % 3, 90, 90, 50)] for n in range(30)], id="inconsistent"),
        pytest.param([[(STOP, 90, 90, 50, 0.9 if n < 6 else 0)] for n in range(60)], id="other"),
        pytest.param([[(THIRTY, 2, 90, 50)]] * 30, id="cut by the edge"),
    ],
)
def test_what_cannot_be_read_is_not_guessed_at(follow, script):
    assert follow(script, size=(200, 200)) == []


def test_min_confidence_moves_the_bar(follow):
    script = [[(STOP, 40, 40, 50, 0.4), (SEVENTY, 140, 140, 50, 0.8)]] * 8
    found = [classes(follow(script, min_confidence=bar)) for bar in (0.3, 0.5, 0.9)]
    assert found == [[SEVENTY, STOP], [SEVENTY], []]


def test_a_sign_is_reported_before_the_video_ends():
    script = iter([[(STOP, 30, 30, 30)]] * 5 + [[]] * 100)
    assert next(Scripted(threads=1).track(frames(script, (64, 64)), fps=10)).class_id == STOP
    assert len(list(script)) > 70


def test_memory_is_flat_while_a_sign_stays_in_view(follow):
    used = []

    def script():
        for frame in range(700):
            if frame in (100, 699):
                gc.collect()
                used.append(tracemalloc.get_traced_memory()[0])
            yield [(STOP, 30, 30, 30)]

    tracemalloc.start()
    try:
        (track,) = follow(script(), fps=1, size=(64, 64))
    finally:
        tracemalloc.stop()
    assert track.sightings == 700
    assert used[1] - used[0] < 20_000
