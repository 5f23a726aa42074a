# The rows of the benchmark: what each compares, and its target.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

from collections.abc import Iterator
from dataclasses import dataclass

CPP = ("Boost", "Textbook")
QUEUES = CPP + ("JDK",)
EXECUTORS = ("JDK", "ForkJoinPool", "Asio")
JAVA = ("JDK", "ForkJoinPool", "Netty")
OWN = "DelayQueue, own type"
TOLERANT = "DelayQueue, tolerance"
RATES = (1000, 5000, 20000, 100000, 500000)
ALSO = {"median": "median lateness, µs", "p99": "99th percentile, µs", "cpu": "CPU ns",
        "p999": "offer's 99.9th percentile, µs"}


@dataclass
class Row:
    """Lower figures are better. `target` is the least ratio of the best peer's figure to ours;
    `limit` is the most that ours may be. A peer is a name, or (name, workload, real name). The
    figures in `also` are shown beside the main one, for us and for the peer that is best at each."""

    group: str
    title: str
    workload: str
    peers: tuple
    target: float = None
    figure: str = "ns"
    ours: str = "DelayQueue"
    limit: float = None
    also: tuple = ()


def short(size):
    return f"{size // 10**6}M" if size >= 10**6 else f"{size // 1000}k" if size >= 1000 else size


def paced(rates: tuple[int, ...]) -> Iterator[Row]:
    def row(group: str, title: str, workload: str, peers: tuple, target: float, ours: str) -> Row:
        return Row(f"{group}, CPU ns per element", title, workload, peers, target, "cpu", ours, also=("median", "p99"))

    for consumers in (1, 8):
        for rate in rates:
            setting = f"{rate} {consumers}"
            title = f"{short(rate)}/s, {consumers} consumer{'s' * (consumers > 1)}"
            yield row("A running service", f"paced {title}", f"paced {setting}", QUEUES, 1, "DelayQueue")
            if rate >= 20000 or consumers == 1:
                yield row("With a tolerance of 1 ms", f"tolerance {title}", f"paced {setting}", QUEUES,
                          4 if rate >= 20000 else 1, TOLERANT)
            if rate >= 20000 and consumers == 1:
                slack = ("Textbook with 1 ms of slack", f"paced-with-slack {setting}", "Textbook")
                yield row("With a tolerance of 1 ms", f"beside those that batch, {short(rate)}/s",
                          f"paced {setting}", (slack, "Netty"), 1, TOLERANT)
                yield row("A running service", f"1 ms of timer slack, {short(rate)}/s",
                          f"paced-with-slack {setting}", CPP, 1, "DelayQueue")
    for rate in rates:
        workload = f"paced-loop {rate}"
        yield row("On an event loop", f"asyncTake, {short(rate)}/s", workload, ("Asio",), 1, "asyncTake")
        if rate >= 20000:
            for ours in ("asyncTake, tolerance", "asyncTake and poll, tolerance"):
                yield row("On an event loop", f"{ours}, {short(rate)}/s", workload, ("Asio",), 4, ours)


def pipelines(works: tuple[int, ...]) -> Iterator[Row]:
    for pairs in (1, 4):
        for work in works:
            yield Row("Pipelines with work on each side, ns per element", f"{work} ns of work, {pairs} to {pairs}",
                      f"pipeline {pairs} {work}", QUEUES, 1, also=("cpu", "p999"))


def own_type(sizes: tuple[int, ...]) -> Iterator[Row]:
    group = "A type of your own, ns per element"
    for size in sizes:
        for shape, peers in (("constant", QUEUES), ("constant-256-byte", CPP), ("constant-pointer", QUEUES[1:2])):
            title = shape.replace("constant", "one delay").replace("-", ", ", 1)
            yield Row(group, f"{title}, {short(size)}", f"{shape} {size}", peers, 1.5, ours=OWN)
        for shape in ("equal", "ascending"):
            yield Row(group, f"own type: {shape}, {short(size)}", f"{shape} {size}", QUEUES, 1, ours=OWN)
    yield Row(group, "own type: hold, 10", "hold 10", QUEUES, 1, ours=OWN)
    yield Row(group, "own type: hold, 1k, < out of line", "hold-out-of-line 1000", ("Textbook",), 1, ours=OWN)


def breakdown() -> Iterator[Row]:
    polled = "With offer and poll in the place of put and take, ns per element"
    ring = "The floor: an unordered ring in the place of the queue, ns per element"
    for kind, ours, workloads in (
        ("", "DelayQueue", {"fill then drain, 1k": "random 1000", "hold, 1k": "hold 1000", "one pending": "one"}),
        (", own type", OWN, {"one delay, 1k": "constant 1000", "equal, 1k": "equal 1000", "hold, 10": "hold 10"}),
    ):
        for title, workload in workloads.items():
            yield Row(polled, f"polled{kind}: {title}", workload, QUEUES, ours=f"{ours}, polled")
            yield Row(ring, f"ring{kind}: {title}", workload, QUEUES, ours="Ring")
    yield Row(ring, "ring: CPU at 500k/s, waking each ms", "paced 500000 1", QUEUES, figure="cpu", ours="Ring")


def asynchronous() -> Iterator[Row]:
    group = "Event loops, ns per element"
    yield Row(group, "asyncTake, 100k", "event-loop", ("Asio",), 2, ours="asyncTake")
    for capacity in (100, 10000):
        yield Row(group, f"coroutine pipeline, room for {short(capacity)}", f"coroutines {capacity}", ("Asio",), 2)
        yield Row(group, f"the same beside callbacks, {short(capacity)}", f"coroutines {capacity}",
                  ("Asio, callbacks",))
    for kind in ("context", "socket", "strand", "strands", "pool", "pool-strands"):
        yield Row(group, f"1,000 waiters: {kind}", f"waiters {kind}", ("one waiter",), 0.5, ours="1,000 waiters")


def keyed(sizes: tuple[int, ...]) -> Iterator[Row]:
    for kind in ("debounce", "de-duplicate"):
        for keys in ("integer", "string"):
            for size in sizes:
                for suffix, note in (("", ""), (" threads", ", 2 to 2")):
                    yield Row("Keyed, ns per offer", f"{kind}, {short(size)} {keys} keys{note}",
                              f"{kind} {keys} {size}{suffix}", ("Maps",), 2 if size >= 10**6 else 1.5,
                              ours="KeyedDelayQueue")


def throughput():
    group = "Throughput, ns per element"
    yield Row(group, "fill then drain, 1k", "random 1000", QUEUES, 2)
    yield Row(group, "fill then drain, 1M", "random 1000000", QUEUES, 4)
    yield Row(group, "hold, 1k", "hold 1000", QUEUES, 2)
    yield Row(group, "hold, 1M", "hold 1000000", QUEUES, 4)
    yield Row(group, "one delay, 1k", "constant 1000", QUEUES, 1.5)
    yield Row(group, "one delay, 1M", "constant 1000000", QUEUES, 1.5)
    yield Row(group, "one pending", "one", QUEUES, 1)
    yield Row(group, "pipeline, 1 to 1", "pipeline 1 0", QUEUES, 2)
    yield Row(group, "pipeline, 4 to 4", "pipeline 4 0", QUEUES, 2)
    yield Row(group, "cancel and add, 1k", "cancel 1000", EXECUTORS + ("Netty",), 1)
    yield Row(group, "cancel and add, 1M", "cancel 1000000", EXECUTORS + ("Netty",), 1)
    for title, workload, target in (
        ("hold, 1k", "hold 1000", 1.2),
        ("hold, 1M", "hold 1000000", 2),
        ("pipeline, 1 to 1", "pipeline 1 0", 1.5),
        ("pipeline, 4 to 4", "pipeline 4 0", 1.5),
    ):
        yield Row(group, f"own type: {title}", workload, ("Textbook", "JDK"), target, ours=OWN)
    yield Row(group, "scheduler: run", "run", EXECUTORS + ("Boost",), 1, ours="Scheduler")
    yield Row(group, "scheduler: cancel, 1k", "cancel 1000", EXECUTORS, 1, ours="Scheduler")


def timing():
    group = "Lateness, µs"
    yield Row(group, "median, against the queues", "lateness 1", QUEUES, 8, "median")
    yield Row(group, "median, against Asio", "lateness 1", ("Asio",), 1, "median")
    yield Row(group, "median, spin 20 µs", "lateness 1", ("Asio",), 10, "median", "DelayQueue, spin")
    yield Row(group, "median, asyncTake", "lateness 1", ("Asio",), 1, "median", "asyncTake")
    yield Row(group, "99th percentile, busy producer", "busy", QUEUES, 1, "p99")


def gates():
    group = "Costs"
    yield Row(group, "CPU ns per element, one each ms", "lateness 1", CPP + ("Asio",), 1, "cpu")
    yield Row(group, "sleeps per element, 16 consumers", "lateness 16", CPP + ("Asio",),
              figure="sleeps", limit=2)
    for pairs in (1, 4, 16):
        title = f"CPU ns per element, pipeline {pairs} to {pairs}"
        yield Row(group, title, f"pipeline {pairs} 0", QUEUES, 1, "cpu")
    yield Row(group, "ns per element, pipeline 16 to 16", "pipeline 16 0", QUEUES, 1)
    yield Row(group, "longest call at 1M, µs", "longest", CPP, 1, "us", limit=1000)
    for keys in ("integer", "string"):
        yield Row(group, f"longest offer up to 1.1M {keys} keys, µs", f"longest {keys}", ("Maps",), 1, "us",
                  "KeyedDelayQueue", limit=1000)
    yield Row(group, "bytes per element at 1M", "hold 1000000", CPP, figure="bytes", limit=48)
    yield Row(group, "bytes for a queue of 2", "small 2", CPP, figure="bytes", limit=1024)
    yield Row(group, "bytes for a queue of 40 strings", "small 40", CPP, figure="bytes", limit=8192)
    at_1m = ("DelayQueue at 1M", "hold 1000000", "DelayQueue")
    yield Row(group, "ns per element, hold 10M", "hold 10000000", (at_1m,), 0.67)


def shapes(sizes):
    group = "Input shapes, ns per element"
    for shape in ("ascending", "descending", "equal", "clustered", "far-first", "string", "256-byte"):
        peers = CPP if shape in ("string", "256-byte") else QUEUES
        for size in sizes:
            yield Row(group, f"{shape}, {short(size)}", f"{shape} {size}", peers, 1)


def standard():
    return [*paced(RATES), *pipelines((100, 400, 2000)), *throughput(), *own_type((1000, 1000000)),
            *breakdown(), *asynchronous(), *keyed((1000, 1000000)), *timing(), *gates(), *shapes((1000, 200000))]


def other_sizes():
    group = "Other sizes, ns per element"
    for size in (10, 100, 3000, 30000, 200000):
        yield Row(group, f"fill then drain, {short(size)}", f"random {size}", QUEUES, 1)
        yield Row(group, f"hold, {short(size)}", f"hold {size}", QUEUES, 1)
        yield Row(group, f"own type: hold, {short(size)}", f"hold {size}", QUEUES, 1, ours=OWN)
    yield Row(group, "own type: clustered, 30k", "clustered 30000", QUEUES, 1, ours=OWN)
    yield Row(group, "cancel and add, 30k", "cancel 30000", EXECUTORS + ("Netty",), 1)
    yield from shapes((100, 3000, 1000000))
    yield from paced((60000, 700000))
    yield from pipelines((200, 1000))
    yield from own_type((30000,))
    yield from keyed((30000,))
