import re
import shutil
from pathlib import Path

import pytest
from PIL import Image

from signsight.datasets.artwork import sign_face
from signsight.recognition.model_file import find_model
from signsight.video.encoding import recording

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
]


def write_drive():
    """A stop sign, as a photo with a GPS position and as a video with its trace."""
    street, face = Image.new("RGB", (256, 160), "#9db4cf"), sign_face("206").resize((56, 56))
    street.paste(face, (150, 40), face)
    exif = Image.Exif()
    exif[0x8825] = {1: "N", 2: (50, 0, 0), 3: "E", 4: (8, 0, 0)}
    street.save("street.jpg", exif=exif)
    with recording(Path("drive.mp4")) as write:
        for frame in range(5):
            write(street, frame / 10)
    points = "".join(
        f'<trkpt lat="50.00{n}" lon="8"><time>2025-06-01T12:3{n}:00Z</time></trkpt>' for n in (0, 1)
    )
    Path("drive.gpx").write_text(f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>")


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs_and_prints(code, tmp_path, monkeypatch, stop, capsys):
    monkeypatch.chdir(tmp_path)
    stop.save("sign.jpg")
    shutil.copy(find_model("shipped"), "model.onnx")
    shutil.copy(find_model("shipped-detector"), "detector.onnx")
    if "drive.mp4" in code or "street.jpg" in code:
        write_drive()
    exec(code, {})
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
