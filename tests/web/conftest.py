import socket
import threading
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO

import httpx
import pytest
import uvicorn

import signsight
from signsight.web.app import create_app
from signsight.web.limits import Limits


@pytest.fixture(scope="session")
def recognizer():
    return signsight.Recognizer(threads=1)


@pytest.fixture(scope="session")
def serving(recognizer):
    """Runs a real server on a free port of this machine, and gives a client of it."""

    @contextmanager
    def run(recognizer=recognizer, local_only=True, **limits):
        app = create_app(recognizer, local_only=local_only, limits=Limits(**limits))
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                with httpx.Client(
                    base_url=url, timeout=60, trust_env=False, verify=False
                ) as client:
                    client.get("/health").raise_for_status()
                    yield client
            finally:
                server.should_exit = True
                thread.join()

    return run


@pytest.fixture(scope="session")
def client(serving):
    with serving() as client:
        yield client


@pytest.fixture(scope="session")
def encoded():
    def encode(picture, kind="png", **options):
        picture.save(buffer := BytesIO(), kind, **options)
        return buffer.getvalue()

    return encode


@pytest.fixture(scope="session")
def upload(stop, encoded):
    return {"file": ("stop.png", encoded(stop))}


@pytest.fixture(scope="session")
def doubter():
    """Finds signs as the shipped model does, and is sure of none."""
    recognizer = signsight.Recognizer(threads=1)
    classifier, sure = recognizer.classifier, recognizer.classifier.probabilities
    classifier.probabilities = lambda pictures: sure(pictures) * 0.1
    classifier.info = replace(classifier.info, unknown_below=0.5)
    return recognizer
