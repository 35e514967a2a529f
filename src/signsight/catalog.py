"""The signs that signsight knows by name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Label:
    """One class of a model or a data set. Its id is its place in the list of labels."""

    name: str
    code: str | None = None
    """The German StVO number, which is also the OpenStreetMap tag after `DE:`."""
    mirror: int | None = None
    """The id of the class that its mirror image shows. None: never mirror it."""


GTSRB = (
    Label("Speed limit (20km/h)", "274-20"),
    Label("Speed limit (30km/h)", "274-30"),
    Label("Speed limit (50km/h)", "274-50"),
    Label("Speed limit (60km/h)", "274-60"),
    Label("Speed limit (70km/h)", "274-70"),
    Label("Speed limit (80km/h)", "274-80"),
    Label("End of speed limit (80km/h)", "278-80"),
    Label("Speed limit (100km/h)", "274-100"),
    Label("Speed limit (120km/h)", "274-120"),
    Label("No passing", "276"),
    Label("No passing for vehicles over 3.5 metric tons", "277"),
    Label("Right-of-way at the next intersection", "301", mirror=11),
    Label("Priority road", "306", mirror=12),
    Label("Yield", "205", mirror=13),
    Label("Stop", "206"),
    Label("No vehicles", "250", mirror=15),
    Label("Vehicles over 3.5 metric tons prohibited", "253"),
    Label("No entry", "267", mirror=17),
    Label("General caution", "101", mirror=18),
    Label("Dangerous curve to the left", "103-10", mirror=20),
    Label("Dangerous curve to the right", "103-20", mirror=19),
    Label("Double curve", "105-10"),
    Label("Bumpy road", "112", mirror=22),
    Label("Slippery road", "114"),
    Label("Road narrows on the right", "121-10"),
    Label("Road work", "123"),
    Label("Traffic signals", "131", mirror=26),
    Label("Pedestrians", "133-10", mirror=27),
    Label("Children crossing", "136-10", mirror=28),
    Label("Bicycles crossing", "138-10", mirror=29),
    Label("Beware of ice/snow", "101-51", mirror=30),
    Label("Wild animals crossing", "142-10", mirror=31),
    Label("End of all speed and passing limits", "282"),
    Label("Turn right ahead", "209", mirror=34),
    Label("Turn left ahead", "209-10", mirror=33),
    Label("Ahead only", "209-30", mirror=35),
    Label("Go straight or right", "214", mirror=37),
    Label("Go straight or left", "214-10", mirror=36),
    Label("Keep right", "222", mirror=39),
    Label("Keep left", "222-10", mirror=38),
    Label("Roundabout mandatory", "215"),
    Label("End of no passing", "280"),
    Label("End of no passing by vehicles over 3.5 metric tons", "281"),
)

BY_CODE = {label.code: label for label in GTSRB}
