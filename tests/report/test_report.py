import re

import pytest

import signsight
from signsight.datasets.drawn import scene
from signsight.report.notes import read_notes
from signsight.report.photos import try_photos

NOTES = """\
# My project
An opening line.
## Results
Better than *hoped*. <script>alert(1)</script>
### Data that was hard
Night pictures. ![mine](own%20plot.png) ![far](https://example.com/a.png)
## Model architecture
```
# Data
```
## Outlook
More signs.
"""


@pytest.fixture
def photos(tmp_path, stop):
    (folder := tmp_path / "photos").mkdir()
    for name, picture in {"a.png": stop, "b.png": scene("205", 0, 64), "c.png": stop}.items():
        picture.save(folder / name)
    return folder


@pytest.fixture
def notes(tmp_path, stop):
    stop.save(tmp_path / "own plot.png")
    (tmp_path / "notes.md").write_text(NOTES, encoding="utf-8-sig", newline="\r\n")
    return tmp_path / "notes.md"


def test_an_html_report_is_whole_and_computed(drawn_run, photos, notes, tmp_path):
    (photos / "labels.csv").write_text("file,name\na.png,Stop\nb.png,Yield\nc.png,No entry\n")
    report = signsight.write_report(drawn_run, out=tmp_path / "r.html", photos=photos, notes=notes)
    page, accuracy = report.path.read_text(), signsight.evaluate("drawn", drawn_run).accuracy
    assert report.accuracy["drawn"]["test"] == accuracy
    assert report.accuracy["drawn"]["photos"] == pytest.approx(2 / 3)
    assert f"Accuracy on test pictures: {accuracy:.2%}" in page
    assert re.findall(r'<section id="[^"]+">\s*<h2>(.*?)</h2>', page) == [
        "Summary", "Data", "Preprocessing and augmentation", "Network", "Settings",
        "Learning curves", "Results", "New pictures", "Feature maps", "Discussion",
    ]  # fmt: skip
    assert page.index("<h2>Results") < page.index("<em>hoped</em>") < page.index("<h2>New pictures")
    assert set(re.findall(r'src="(.{11})', page)) == {"data:image/"}
    assert 'alt="mine"' in page
    assert "<script" not in page


def test_markdown_compares_runs_and_keeps_names_as_text(tmp_path, write_pictures, brief, notes):
    names = [f"{label}/{index}.png" for label in ("<b>$x^$", "a|*b*") for index in range(4)]
    data = write_pictures(tmp_path / "data", names)
    runs = [
        signsight.train(data, r, out=tmp_path / r, settings=brief) for r in ("lenet", "alexnet")
    ]
    text = signsight.write_report(runs, out=tmp_path / "my report.md", notes=notes).path.read_text()
    assert "| Setting | lenet | alexnet |" in text
    assert "| optimiser.name | sgd | adam |" in text
    assert r"\<b\>\$x^\$" in text and r"a\|\*b\*" in text
    figures = re.findall(r"\]\(my%20report-figures/(.*?)\)", text)
    assert sorted(figures) == sorted(
        path.name for path in (tmp_path / "my report-figures").glob("*.png")
    )
    assert "<b>" not in signsight.write_report(runs[0], out=tmp_path / "r.html").path.read_text()


def test_notes_go_under_the_sections_that_they_name(notes):
    placed = [(section, note.markdown) for section, note in read_notes(notes)]
    assert [section for section, _ in placed] == ["Summary", "Results", "Network", "Discussion"]
    assert "Night pictures" in placed[1][1]
    assert "# Data" in placed[2][1]


@pytest.mark.parametrize(
    ("text", "section"),
    [
        ("# Training data", "Data"),
        ("# Data augmentation", "Preprocessing and augmentation"),
        ("# Results on the test data\n## Mistakes", "Results"),
        ("# Testing the network on new images", "New pictures"),
    ],
)
def test_a_heading_goes_by_its_subject(text, section, notes):
    notes.write_text(f"{text}\nWords.")
    assert [found for found, _ in read_notes(notes)] == [section]


def test_the_notes_are_never_overwritten(drawn_run, notes):
    with pytest.raises(signsight.UsageError, match="overwrite"):
        signsight.write_report(drawn_run, out=notes, notes=notes)


@pytest.mark.parametrize(
    "table",
    [
        "file,class_id\na.png,14\nb.png,13\nc.png,\n",
        "\ufeffFilename;Class name\r\nC:\\photos\\A.PNG;stop\r\n./b.png;Yield\r\n",
        "a.png,Stop\nb.png,13\n",
        "id,file,sign\n1,a.png,Stop\n2,b.png,Yield\n3,c.png,\n",
    ],
)
def test_labels_as_people_write_them(photos, table):
    (photos / "labels.csv").write_text(table, newline="")
    trial = try_photos(signsight.Recognizer(), photos)
    assert [class_id for _, class_id in trial.labelled] == [14, 13]
    assert trial.accuracy == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.png,Stopp", "Stopp"),
        ("a.png,158", "'158'"),
        ("z.png,1", "z.png"),
        ("a.png,1\na.png,2", "two"),
    ],
)
def test_a_wrong_label_is_named(photos, rows, cause):
    (photos / "labels.csv").write_text(f"file,class\n{rows}\n")
    with pytest.raises(signsight.SignsightError, match=cause):
        try_photos(signsight.Recognizer(), photos)
