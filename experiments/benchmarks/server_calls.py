"""Calls a second to a simulated server, beside the ideal. Every reply is written to the cache."""

import statistics
import tempfile

import measuring
from absl import app, flags

from tabmath import llm

CALLS = flags.DEFINE_integer("calls", 2000, "Distinct prompts, of 1,500 characters.")
DELAY = flags.DEFINE_float("delay", 0.2, "Seconds that the server takes.")
CONCURRENCY = flags.DEFINE_integer("concurrency", 64, "Calls in flight.")


def rate(url, prompts):
    settings = llm.ModelSettings("simulated", url)
    with (
        tempfile.TemporaryDirectory() as cache,
        llm.Client(settings, cache_dir=cache, concurrency=CONCURRENCY.value) as client,
    ):
        elapsed = measuring.seconds(client.complete, prompts)
        return client.usage.calls / elapsed


def main(_):
    prompts = [f"{number:>1500}" for number in range(CALLS.value)]
    with measuring.simulated_server(DELAY.value) as url:
        rate(url, ["Waits for the server to start."])
        ours = statistics.median(rate(url, prompts) for _ in range(3))
    ideal = CONCURRENCY.value / DELAY.value
    print(f"{ours:.0f} calls/s, {ours / ideal:.1%} of the ideal {ideal:.0f} (median of 3)")


if __name__ == "__main__":
    app.run(main)
