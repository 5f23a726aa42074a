# Pretty-printers for queues, leases and handles. In gdb: source delay_queue_gdb.py
#
# They only read memory, so they work on a core file and in an optimised build.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

import re
from collections.abc import Callable, Iterator
from itertools import chain, count, islice

import gdb  # type: ignore[import-untyped]
import gdb.printing  # type: ignore[import-untyped]

# As in Place, in detail/store/slots.hpp: the kinds below `out` are queued.
LEAF_BITS = 28
OUT, CANCELLED, VACANT = 10, 11, 13
NOTES = {OUT: " leased", CANCELLED: " leased, cancelled"}

# A longer queue is listed as it lies in memory, so that gdb reads only as much as it shows.
MOST_SORTED = 10_000

Children = Iterator[tuple[str, gdb.Value]]


def scalars(value: gdb.Value) -> Iterator[gdb.Value]:
    """The data members at any depth. It spares us the names inside the standard library."""
    type_ = value.type.strip_typedefs()
    if type_.code != gdb.TYPE_CODE_STRUCT:
        yield value
        return
    for field in type_.fields():
        if hasattr(field, "bitpos"):  # a static member has none
            yield from scalars(value[field])


def bounds(vector: gdb.Value) -> list[gdb.Value]:
    """Its beginning and its end, or nothing if its pointers are fancy."""
    pointer = vector.type.strip_typedefs().template_argument(0).pointer()
    return [v for v in scalars(vector) if v.type.strip_typedefs() == pointer][:2]


def name_of(value: gdb.Value) -> str:
    return value.type.strip_typedefs().tag or ""


def kind_of(slot: gdb.Value) -> int:
    return int(slot["place"]["bits_"]) >> LEAF_BITS


def turn_of(slot: gdb.Value) -> tuple[bool, float, int]:
    """Leases come last. Only a Timed element shows its place in the order."""
    element = slot["element"]
    deadline: float = 0
    if name_of(element).startswith("boost::delay_queue::Timed<"):
        ticks = next(scalars(element["deadline"]))
        is_floating = ticks.type.strip_typedefs().code == gdb.TYPE_CODE_FLT
        deadline = float(ticks) if is_floating else int(ticks)
    return kind_of(slot) >= OUT, deadline, int(slot["serial"])


def describe(handle: gdb.Value) -> str:
    return f"#{int(handle['serial_'])} of queue {int(handle['store_'])}"


class HandlePrinter:
    def __init__(self, handle: gdb.Value) -> None:
        self._handle = handle

    def to_string(self) -> str:
        return f"Handle {describe(self._handle)}" if self._handle["serial_"] else "empty Handle"


class LeasePrinter:
    def __init__(self, lease: gdb.Value) -> None:
        self._held = lease["held_"]

    def to_string(self) -> str:
        return f"Lease {describe(self._held['handle'])}" if self._held["element"] else "empty Lease"

    def children(self) -> Children:
        if self._held["element"]:
            yield "element", self._held["element"].dereference()


class QueuePrinter:
    def __init__(self, queue: gdb.Value) -> None:
        self._core = queue["core_"]
        self._state = self._core["state_"]
        self._store = self._state["store"]
        self._name = "DelayQueue"
        self._capacity = self._state["options"]["capacity"]
        self._begin, self._end = bounds(self._store["slots_"]["chunks_"])
        self._used_in, _ = bounds(self._store["slots_"]["usedIn_"])

    def to_string(self) -> str:
        facts = [
            str(self._state["phase"]).rpartition(":")[2],
            f"{int(self._store['order_']['size_'])} queued",
            f"{int(self._state['leases'])} leased",
        ]
        if int(self._capacity) != 256**self._capacity.type.sizeof - 1:
            facts.append(f"capacity {int(self._capacity)}")
        if next(scalars(self._core["mutex_"]["lock_"]["word_"])):
            facts.append("locked by a call")
        return f"{self._name} {int(self._store['id_'])} ({', '.join(facts)})"

    def children(self) -> Children:
        rest = self._slots()
        first = list(islice(rest, MOST_SORTED + 1))
        if len(first) <= MOST_SORTED:
            first.sort(key=turn_of)
        for slot in chain(first, rest):
            yield f"[#{int(slot['serial'])}{NOTES.get(kind_of(slot), '')}]", slot["element"]

    def _slots(self) -> Iterator[gdb.Value]:
        for number in range(int(self._end - self._begin)):
            slots = (self._begin[number][i] for i in count())
            used = islice((s for s in slots if kind_of(s) != VACANT), int(self._used_in[number]))
            yield from (slot for slot in used if kind_of(slot) <= CANCELLED)


class KeyedQueuePrinter(QueuePrinter):
    def __init__(self, keyed: gdb.Value) -> None:
        super().__init__(keyed["queue_"])
        self._name = "KeyedDelayQueue"
        self._capacity = keyed["capacity_"]


PRINTERS: dict[str, Callable[[gdb.Value], object]] = {
    "Handle": HandlePrinter,
    "BasicLease<.*>": LeasePrinter,
    "DelayQueue<.*>": QueuePrinter,
    "KeyedDelayQueue<.*>": KeyedQueuePrinter,
}


class Lookup:
    name = "boost_delay_queue"
    enabled = True

    def __call__(self, value: gdb.Value) -> object:
        """A printer, or None to leave the value to gdb."""
        for pattern, printer in PRINTERS.items():
            if re.fullmatch(f"boost::delay_queue::{pattern}", name_of(value)):
                try:
                    return None if value.is_optimized_out else printer(value)
                except (gdb.error, ValueError):  # unreadable memory, or fancy pointers
                    return None
        return None


gdb.printing.register_pretty_printer(None, Lookup(), replace=True)
