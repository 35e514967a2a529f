"""Install a built wheel, and this clone by its git URL, and use each as a newcomer would."""

import json
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

ROOT = Path(__file__).parents[1].resolve()
MOST_BYTES = 10_000_000


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def check(requirement, folder):
    builder = venv.EnvBuilder(with_pip=True)
    builder.create(folder)
    python = builder.ensure_directories(folder).env_exe
    signsight = Path(python).with_name("signsight")
    run(python, "-m", "pip", "install", "--quiet", "--no-compile", requirement, cwd=folder)
    assert "torch" not in run(python, "-m", "pip", "freeze", cwd=folder)
    assert "stop: Stop" in run(signsight, "demo", cwd=folder)
    draw = "from signsight.datasets.drawn import scene; scene('205', 0, 200).save('a.jpg')"
    run(python, "-c", draw, cwd=folder)
    assert json.loads(run(signsight, "predict", "a.jpg", "--json", cwd=folder))["code"] == "205"
    found = run(signsight, "detect", "a.jpg", "--json", "--save", "boxes", cwd=folder)
    assert [sign["code"] for sign in json.loads(found)["signs"]] == ["205"]


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        work = Path(temporary)
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT, cwd=work)
        (wheel,) = work.glob("*.whl")
        assert wheel.stat().st_size < MOST_BYTES
        with ZipFile(wheel) as archive:
            assert "signsight/py.typed" in archive.namelist()
        check(wheel, work / "from-wheel")
        if (ROOT / ".git").exists():
            check(f"git+{ROOT.as_uri()}", work / "from-git")
        print(f"{wheel.name}: {wheel.stat().st_size / 1e6:.1f} MB; it installs and works")
