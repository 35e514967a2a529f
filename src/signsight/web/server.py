"""Listen on a port, and answer until interrupted."""

import logging
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

import uvicorn

from signsight.errors import UsageError
from signsight.files import PathLike
from signsight.recognition.recognizer import Recognizer
from signsight.web.app import create_app
from signsight.web.guard import is_loopback


def announce(url: str) -> None:
    print(f"Serving on {url} (Ctrl+C stops it)", file=sys.stderr)
    if not is_loopback(urlsplit(url).hostname or ""):
        print("It has no password: all who can reach this address can use it.", file=sys.stderr)


def serve(
    model: PathLike = "shipped",
    detector: PathLike = "shipped",
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    ready: Callable[[str], None] = announce,
) -> None:
    """Serve the page and the API. `ready` gets the URL as soon as the port takes connections."""
    recognizer = Recognizer(model, detector)
    # A damaged upload is told to its sender, and need not fill the terminal too.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        address, port = listener.getsockname()[:2]
        config = uvicorn.Config(
            create_app(recognizer, local_only=is_loopback(address)),
            log_level="error",
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=10,
        )
        ready(f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not host:  # To a socket that means every address, and it may be a variable left unset.
        raise UsageError("the host is empty; give 127.0.0.1, or 0.0.0.0 for the whole network")
    if not 0 <= port <= 65535:
        raise UsageError(f"a port lies between 0 and 65535, not at {port}")
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=2048)
    except (socket.gaierror, UnicodeError):
        raise UsageError(f"cannot listen on {host}: no such address") from None
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise UsageError(
            f"cannot listen on {host}, port {port}: {reason}; choose another --port or --host"
        ) from None
    # Connections inherit this. Without it, an answer's body waits for the receipt of its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
