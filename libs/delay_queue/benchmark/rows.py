# The rows of the benchmark: what each compares, and its target.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

from dataclasses import dataclass

CPP = ("Boost", "Textbook")
QUEUES = CPP + ("JDK",)
EXECUTORS = ("JDK", "ForkJoinPool", "Asio")
JAVA = ("JDK", "ForkJoinPool", "Netty")
OWN = "DelayQueue, own type"


@dataclass
class Row:
    """Lower figures are better. `target` is the least ratio of the best peer's figure to ours;
    `limit` is the most that ours may be. A peer is a name, or (name, workload, real name)."""

    group: str
    title: str
    workload: str
    peers: tuple
    target: float = None
    figure: str = "ns"
    ours: str = "DelayQueue"
    limit: float = None


def short(size):
    return f"{size // 10**6}M" if size >= 10**6 else f"{size // 1000}k" if size >= 1000 else size


def throughput():
    group = "Throughput, ns per element"
    yield Row(group, "fill then drain, 1k", "random 1000", QUEUES, 2)
    yield Row(group, "fill then drain, 1M", "random 1000000", QUEUES, 2.5)
    yield Row(group, "hold, 1k", "hold 1000", QUEUES, 2)
    yield Row(group, "hold, 1M", "hold 1000000", QUEUES, 3)
    yield Row(group, "one pending", "one", QUEUES, 1)
    yield Row(group, "pipeline, 1 to 1", "pipeline 1", QUEUES, 3)
    yield Row(group, "pipeline, 4 to 4", "pipeline 4", QUEUES, 3)
    yield Row(group, "cancel and add, 1k", "cancel 1000", EXECUTORS + ("Netty",), 2)
    yield Row(group, "cancel and add, 1M", "cancel 1000000", EXECUTORS + ("Netty",), 2)
    for title, workload, target in (
        ("hold, 1k", "hold 1000", 1),
        ("hold, 1M", "hold 1000000", 2),
        ("pipeline, 1 to 1", "pipeline 1", 2),
        ("pipeline, 4 to 4", "pipeline 4", 2),
    ):
        yield Row(group, f"own type: {title}", workload, ("Textbook", "JDK"), target, ours=OWN)
    yield Row(group, "scheduler: run", "run", EXECUTORS + ("Boost",), 1.5, ours="Scheduler")
    yield Row(group, "scheduler: cancel, 1k", "cancel 1000", EXECUTORS, 1.5, ours="Scheduler")
    yield Row(group, "asyncTake, 100k", "event-loop", ("Asio",), 2, ours="asyncTake")


def timing():
    group = "Lateness, µs"
    yield Row(group, "median, against the queues", "lateness 1", QUEUES, 4, "median")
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
        yield Row(group, title, f"pipeline {pairs}", QUEUES, 1, "cpu")
    yield Row(group, "ns per element, pipeline 16 to 16", "pipeline 16", QUEUES, 1)
    yield Row(group, "longest call at 1M, µs", "longest", CPP, 1, "us", limit=1000)
    yield Row(group, "bytes per element at 1M", "hold 1000000", CPP, figure="bytes", limit=80)
    at_1m = ("DelayQueue at 1M", "hold 1000000", "DelayQueue")
    yield Row(group, "ns per element, hold 10M", "hold 10000000", (at_1m,), 0.67)


def shapes(sizes):
    group = "Input shapes, ns per element"
    for shape in ("ascending", "descending", "equal", "clustered", "far-first", "string", "256-byte"):
        peers = CPP if shape in ("string", "256-byte") else QUEUES
        for size in sizes:
            yield Row(group, f"{shape}, {short(size)}", f"{shape} {size}", peers, 1)


def standard():
    return [*throughput(), *timing(), *gates(), *shapes((1000, 200000))]


def other_sizes():
    group = "Other sizes, ns per element"
    for size in (10, 100, 3000, 30000, 200000):
        yield Row(group, f"fill then drain, {short(size)}", f"random {size}", QUEUES, 1)
        yield Row(group, f"hold, {short(size)}", f"hold {size}", QUEUES, 1)
        yield Row(group, f"own type: hold, {short(size)}", f"hold {size}", QUEUES, 1, ours=OWN)
    for shape in ("ascending", "equal", "clustered"):
        yield Row(group, f"own type: {shape}, 30k", f"{shape} 30000", QUEUES, 1, ours=OWN)
    yield Row(group, "cancel and add, 30k", "cancel 30000", EXECUTORS + ("Netty",), 1)
    yield from shapes((100, 3000, 1000000))
