from typing import Annotated

from typer import Option

from signsight.cli import options, output
from signsight.errors import needs_extra


def serve(
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 opens it to the network.")
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The port, or 0 for any free one.")
    ] = 8000,
    model: options.Model = "shipped",
    detector: options.Detector = "shipped",
    as_json: options.Json = False,
) -> None:
    """Serve a web page and an HTTP API."""
    with needs_extra("serve", "serve"):
        from signsight.web import server

    def announce(url: str) -> None:
        server.announce(url)
        if as_json:
            output.print_json({"url": url})

    server.serve(model, detector, host=host, port=port, ready=announce)
