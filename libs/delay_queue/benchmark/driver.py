# Runs the rows beside their peers, with the repeats interleaved, and prints a table of ratios.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

import argparse
import json
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import rows

PROGRAM = ".build/bin/measure"
JARS = "/usr/share/java/netty-common.jar"
JAVA = shutil.which("java", path=os.environ.get("JAVA_HOME", "") + "/bin:" + os.environ["PATH"])


def measure_cpp(workload, peer):
    pattern = "^" + f"{workload}|{peer}|".replace("|", r"\|")
    command = [PROGRAM, f"--benchmark_filter={pattern}", "--benchmark_format=json"]
    return json.loads(subprocess.check_output(command))["benchmarks"][0]


class Jvm:
    """One warmed-up JVM, which waits for its turn between measurements."""

    def __init__(self, workload, peer):
        # The throughput collector, on a heap that never has to grow.
        options = ["-XX:+UseParallelGC", "-Xms2g", "-Xmx2g", "-cp", f".build/java:{JARS}"]
        self.process = subprocess.Popen([JAVA, *options, "Peers", peer, *workload.split()], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=1)

    def measure(self):
        """None if this JDK lacks the peer."""
        print(file=self.process.stdin)
        line = self.process.stdout.readline()
        if not line and self.process.wait() != 0:
            sys.exit("a Java peer failed")
        return json.loads(line) if line else None

    def close(self):
        self.process.communicate()


def compile_java():
    javac = JAVA and Path(JAVA).resolve().with_name("javac")
    if not javac or not javac.exists() or not Path(JARS).exists():
        print("Skipping the Java peers: they need a JDK and libnetty-java.", file=sys.stderr)
        return False
    source = Path(__file__).with_name("Peers.java")
    subprocess.check_call([javac, "-nowarn", "-cp", JARS, "-d", ".build/java", source])
    return True


def entrants(row):
    """Each column's name, with the workload and the peer that it is measured on."""
    columns = [(row.ours, row.workload, row.ours)]
    return columns + [p if isinstance(p, tuple) else (p, row.workload, p) for p in row.peers]


def measure_all(selected, repeats, use_java):
    wanted = {}
    for row in selected:
        for _, workload, peer in entrants(row):
            if use_java or peer not in rows.JAVA:
                wanted.setdefault(workload, {})[peer] = []
    for number, (workload, samples) in enumerate(wanted.items(), 1):
        print(f"[{number}/{len(wanted)}] {workload}", file=sys.stderr)
        jvms = {}
        for _ in range(repeats):
            for peer in samples:
                if peer not in rows.JAVA:
                    samples[peer].append(measure_cpp(workload, peer))
                    continue
                if peer not in jvms:
                    jvms[peer] = Jvm(workload, peer)
                if jvms[peer].process.poll() is None and (figures := jvms[peer].measure()):
                    samples[peer].append(figures)
        for jvm in jvms.values():
            jvm.close()
    return wanted


def beside(row: rows.Row, measured: dict) -> dict[str, list[float]]:
    """For each further figure, ours and the best peer's."""
    samples = [s for _, workload, peer in entrants(row) if (s := measured.get(workload, {}).get(peer))]
    medians = {rows.ALSO[figure]: [statistics.median(one[figure] for one in s) for s in samples] for figure in row.also}
    return {name: [ours, min(peers)] for name, (ours, *peers) in medians.items()}


def summarise(row, measured):
    columns = {}
    for name, workload, peer in entrants(row):
        if values := [sample[row.figure] for sample in measured.get(workload, {}).get(peer, [])]:
            columns[name] = {"median": statistics.median(values), "min": min(values), "max": max(values)}
    ours = columns.pop(row.ours)
    best = min(columns, key=lambda name: columns[name]["median"])
    ratio = columns[best]["median"] / ours["median"]
    met = ratio >= (row.target or 0) and ours["median"] <= (row.limit or ours["median"])
    goals = [f"{row.target}x"] * bool(row.target) + [f"<= {row.limit}"] * bool(row.limit)
    return {"group": row.group, "title": row.title, "ours": ours, "peers": columns, "best": best,
            "ratio": ratio, "also": beside(row, measured), "target": ", ".join(goals), "met": met}


def number(value):
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def with_spread(figure):
    return f"{number(figure['median'])} ({number(figure['min'])}-{number(figure['max'])})"


def print_table(results):
    group = None
    for row in results:
        if row["group"] != group:
            group = row["group"]
            further = "".join(f" | {name}, ours/best" for name in row["also"])
            print(f"\n{group}\n{'':42}{'ours (min-max)':>22}{'ratio':>8}  {'target':20}peers{further}")
        verdict = row["target"] + ("" if row["met"] else " MISSED")
        peers = ", ".join(f"{name} {number(f['median'])}" for name, f in row["peers"].items())
        peers += "".join(f" | {number(ours)}/{number(best)}" for ours, best in row["also"].values())
        print(f"{row['title']:42}{with_spread(row['ours']):>22}{row['ratio']:7.2f}x  {verdict:20}{peers}")


def measure_calls():
    table = {}
    for size in (10, 10000, 10000000):
        for kind in ("Timed", "own type", "shared_ptr"):
            print(f"calls, {kind}, {rows.short(size)}", file=sys.stderr)
            for name, value in measure_cpp(f"calls {size}", kind).items():
                if name.startswith("call "):
                    table.setdefault(name[5:], {})[f"{kind}, {rows.short(size)}"] = value
    headings = sorted(table["size"], key=lambda heading: heading.split(",")[0].lower() != "timed")
    print(f"\n{'ns per element':32}" + "".join(f"{heading:>17}" for heading in headings))
    for name, cells in table.items():
        print(f"{name:32}" + "".join(f"{number(cells[h]) if h in cells else '':>17}" for h in headings))
    return table


def machine(use_java):
    def first_line(*command):
        return subprocess.check_output(command, text=True, stderr=subprocess.STDOUT).splitlines()[0]

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {"cpu": f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}",
            "compiler": first_line("g++", "--version"),
            "java": first_line(JAVA, "--version") if use_java else None}


def main():
    parser = argparse.ArgumentParser(prog="./run bench")
    parser.add_argument("filter", nargs="?", default="", help="a pattern for the rows' titles")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--sizes", action="store_true", help="add rows at other sizes")
    parser.add_argument("--calls", action="store_true", help="time every public call too")
    parser.add_argument("--no-java", action="store_true")
    parser.add_argument("--json", type=Path, default=".build/benchmark.json", metavar="FILE")
    arguments = parser.parse_args()

    known = rows.standard() + (list(rows.other_sizes()) if arguments.sizes else [])
    selected = [row for row in known if re.search(arguments.filter, row.title)]
    if arguments.repeats < 1 or not (selected or arguments.calls):
        parser.error("nothing to measure: no row matches, or there are no repeats")
    use_java = not arguments.no_java and compile_java()
    measured = measure_all(selected, arguments.repeats, use_java)
    groups = [row.group for row in selected]
    results = sorted((summarise(row, measured) for row in selected), key=lambda r: groups.index(r["group"]))
    print_table(results)
    report = {"machine": machine(use_java), "repeats": arguments.repeats, "rows": results,
              "calls": measure_calls() if arguments.calls else {}}
    rounded = json.loads(json.dumps(report), parse_float=lambda text: float(f"{float(text):.4g}"))
    arguments.json.write_text(json.dumps(rounded, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
