"""What the benchmarks share. Run them on a quiet machine."""

import asyncio
import contextlib
import json
import logging
import multiprocessing
import re
import shlex
import socket
import subprocess
import time
import zlib
from pathlib import Path

logging.getLogger("httpx").setLevel(logging.WARNING)  # absl would show a line for every call.


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def process_seconds(command):
    """Wall time of a whole process, given as a list or as one line."""
    command = shlex.split(command) if isinstance(command, str) else command
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def matmul_rate():
    """FLOP/s of the best of several large float32 products in JAX."""
    import jax.numpy as jnp

    def rate(rows, inner, columns):
        left, right = jnp.ones((rows, inner)), jnp.ones((columns, inner))
        best = min(seconds(lambda: jnp.inner(left, right).block_until_ready()) for _ in range(8))
        return 2 * rows * inner * columns / best

    return max(rate(2048, 2048, 2048), rate(1024, 960, 5120), rate(512, 960, 5120))


def beside_limit(work, seconds, rates):
    """`work` is in FLOP, and `rates` are the `matmul_rate` before and after it."""
    rate = sum(rates) / len(rates)
    return f"{work / 1e12:.2f} TFLOP, at {work / seconds / rate:.0%} of {rate / 1e9:.0f} GFLOP/s"


def paper_settings():
    """Learning by Fixing at its published sizes."""
    from tabmath import lbf
    from tabmath.commands import cli, train_lbf

    flagfile = Path(__file__).parents[1] / "configs/lbf_paper.cfg"
    return cli.parse(train_lbf, [f"--flagfile={flagfile}"]).fill(lbf.TrainSettings)


@contextlib.contextmanager
def simulated_server(delay):
    """The address of a chat server in another process, which answers after `delay` seconds."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        process = multiprocessing.get_context("spawn").Process(target=serve, args=(listener, delay))
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        finally:
            process.terminate()


def _any_digit(prompt):
    return f"The answer is {zlib.crc32(prompt.encode()) % 10}."


def as_text(messages):
    """Chat turns in the paper's layout, so that a simulated model reads either."""
    asked, answered = ([m["content"] for m in messages[first::2]] for first in (0, 1))
    examples = [f"{a}\nAnswer: {b}" for a, b in zip(asked, answered, strict=False)]
    return "\n\n".join([*examples, asked[-1].removesuffix("\nAnswer:") + "\nAnswer:"])


def serve(listener, delay, reply=_any_digit):
    async def answer(reader, writer):
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                request = await reader.readexactly(int(re.search(rb"(?i)length: (\d+)", head)[1]))
                await asyncio.sleep(delay)
                text = reply(as_text(json.loads(request)["messages"]))
                body = json.dumps({"choices": [{"message": {"content": text}}]}).encode()
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

    async def run():
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(run())
