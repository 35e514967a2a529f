import csv

from signsight.catalog import GTSRB


def test_mirroring_twice_gives_the_class_back():
    for class_id, label in enumerate(GTSRB):
        assert label.mirror is None or GTSRB[label.mirror].mirror == class_id


def test_the_catalogue_agrees_with_the_class_table(real_data):
    with (real_data / "gtsrb-classes.csv").open(encoding="utf-8") as file:
        rows = [(row["name_en"], row["stvo"], row["mirror_id"]) for row in csv.DictReader(file)]
    assert rows == [(x.name, x.code, "" if x.mirror is None else str(x.mirror)) for x in GTSRB]
