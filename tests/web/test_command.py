import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

import signsight

OWN_MODEL = Path(__file__).parents[1] / "runs" / "format-1"


def without(*modules):
    """The command, in a Python that lacks these modules."""
    hide = f"import sys; sys.modules.update(dict.fromkeys({modules}))"
    return [sys.executable, "-c", f"{hide}; from signsight.cli import main; main()", "serve"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_it_serves_a_model_on_loopback_with_only_its_extra_until_interrupted(upload):
    call = without("torch", "scipy", "matplotlib", "jinja2", "onnx", "sklearn", "av")
    call += ["--port", "0", "--model", OWN_MODEL, "--json"]
    with subprocess.Popen(
        call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                names = [entry["name"] for entry in client.get("/classes").json()]
                assert client.post("/page/api/view", files=upload).status_code == 200
                damaged = {"content-type": "multipart/form-data; boundary=b"}
                assert client.post("/detect", content=b"???", headers=damaged).status_code == 400
                assert client.get("/page/samples/stop.jpg").status_code == 200
                assert client.get("/", headers={"Host": "other.example"}).status_code == 403
            server.send_signal(signal.SIGINT)
            _, err = server.communicate(timeout=60)
        finally:
            server.kill()
    assert url.startswith("http://127.0.0.1:")
    assert names == [label.name for label in signsight.Recognizer(OWN_MODEL).labels]
    assert (server.returncode, err) == (0, f"Serving on {url} (Ctrl+C stops it)\n")


def test_a_missing_extra_is_named():
    result = subprocess.run(without("uvicorn"), capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert ".[serve]" in result.stderr


def test_a_port_in_use_is_one_line(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = command("serve", "--port", taken.getsockname()[1])
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert "already in use" in outcome.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"host": ""}, "empty"), ({"host": "a..b"}, "no such address"), ({"port": 70_000}, "65535")],
)
def test_a_wrong_address_is_refused(options, cause):
    with pytest.raises(signsight.UsageError, match=cause):
        signsight.serve(**options)
