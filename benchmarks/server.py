"""The server's rates, its cost over the library call, and its memory under mixed requests."""

import argparse
import asyncio
import json
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, closing
from io import BytesIO
from itertools import repeat

import signsight
from signsight.datasets.drawn import scene
from signsight.web import samples

Ask = Callable[[bytes], Awaitable[int]]


def post(path: str, content: bytes, field: str = "file", host: str = "localhost") -> bytes:
    """A whole request, made once, so that the clients leave the cores to the server."""
    part = (
        f'--part-boundary\r\nContent-Disposition: form-data; name="{field}"; filename="a"\r\n\r\n'
    )
    body = part.encode() + content + b"\r\n--part-boundary--\r\n"
    head = f"POST {path} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {len(body)}\r\n"
    return (
        f"{head}Content-Type: multipart/form-data; boundary=part-boundary\r\n\r\n".encode() + body
    )


@asynccontextmanager
async def connected(port: int) -> AsyncIterator[Ask]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def ask(request: bytes) -> int:
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        await writer.drain()
        return int(head.split()[1])

    with closing(writer):
        yield ask


async def statuses(port: int, requests: Iterator[bytes], clients: int) -> Counter[int]:
    async def client() -> list[int]:
        async with connected(port) as ask:
            return [await ask(request) for request in requests]

    answers = await asyncio.gather(*(client() for _ in range(clients)))
    return Counter(status for some in answers for status in some)


async def rate(port: int, request: bytes, count: int, clients: int) -> float:
    """Only answers with status 200 count."""
    await statuses(port, repeat(request, clients), clients)
    started = time.perf_counter()
    answers = await statuses(port, repeat(request, count), clients)
    return answers[200] / (time.perf_counter() - started)


async def medians(
    port: int, request: bytes, call: Callable[[], object], count: int
) -> tuple[float, float]:
    """Milliseconds of the request and of the library call, taking turns."""
    served, direct = [], []
    async with connected(port) as ask:
        for _ in range(count):
            started = time.perf_counter()
            assert await ask(request) == 200
            between = time.perf_counter()
            call()
            served.append(between - started)
            direct.append(time.perf_counter() - between)
    return 1000 * statistics.median(served), 1000 * statistics.median(direct)


def mixed(crop: bytes, street: bytes) -> dict[bytes, float]:
    """Good and bad requests, each with its weight."""
    return {
        post("/predict", crop): 45,
        post("/detect", street): 5,
        post("/page/api/view", crop): 2,
        b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n": 3,
        post("/predict", b""): 5,
        post("/predict", random.Random(0).randbytes(50_000)): 10,
        post("/detect", street[: len(street) // 2]): 5,
        post("/detect", b"P6 9000 9000 255 "): 5,
        post("/predict", bytes(33_000_000)): 0.2,
        post("/predict", crop, field="other"): 5,
        post("/predict?top_k=0", crop): 5,
        post("/predict", crop, host="other.example"): 5,
        post("/predict", crop).replace(b"boundary=part", b"boundary=else"): 5,
    }


def megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


async def measure(port: int, pid: int, count: int, clients: int) -> None:
    scene("206", 0, 64).save(encoded := BytesIO(), "jpeg", quality=92)
    crop, street = encoded.getvalue(), samples.jpeg("street")
    recognizer = signsight.Recognizer()
    for title, request, call, share in [
        ("/predict, 64x64 JPEG", post("/predict", crop), lambda: recognizer.predict(crop), 2),
        ("/detect, 1360x800 JPEG", post("/detect", street), lambda: recognizer.scene(street), 25),
    ]:
        speed = await rate(port, request, max(1, count // share), clients)
        served, direct = await medians(port, request, call, max(3, count // share // 4))
        print(
            f"{title}: {speed:,.0f} requests/s from {clients} clients; alone, a median of "
            f"{served:.2f} ms, {served - direct:.2f} ms over the library's {direct:.2f} ms"
        )

    kinds = mixed(crop, street)
    requests = random.Random(0).choices(list(kinds), list(kinds.values()), k=count)
    answers, memory = Counter[int](), [megabytes(pid)]
    for fifth in range(5):
        answers += await statuses(port, iter(requests[fifth::5]), clients)
        memory.append(megabytes(pid))
    print(
        f"{count:,} mixed requests: {answers[500]} with status 500; {dict(sorted(answers.items()))}"
    )
    print("Resident MB before them, and after each fifth:", *(f"{size:.0f}" for size in memory))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000, help="the other counts follow it")
    parser.add_argument("--clients", type=int, default=32)
    options = parser.parse_args()
    command = [sys.executable, "-m", "signsight", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            port = int(json.loads(server.stdout.readline())["url"].rpartition(":")[2])
            asyncio.run(measure(port, server.pid, options.requests, options.clients))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
