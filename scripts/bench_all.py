#!/usr/bin/env python3
"""Times every subcommand and file format inside the lab, on made-up inputs of three
sizes, and prints a Markdown table. A peer that is not installed is left out.

    scripts/bench_all.py                  everything
    scripts/bench_all.py 'read|diff'      the rows that match

Times are CPU seconds of the whole process; a short one is the least of several runs.
"""

import argparse
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

from bench_inputs import MAKERS

SCRIPTS = Path(__file__).resolve().parent
REPEAT_SECONDS, REPEAT_LIMIT = 0.5, 7


class Row(NamedTuple):
    """In a command, {n} is the size, and {NAME} an input of that size."""

    name: str
    unit: str
    small: int
    usual: int
    command: str
    peers: dict[str, str] | None = None


PACKERS = {"gzip": "gzip", "bzip2": "bzip2", "xz": "xz -1", "zstd": "zstd -q"}
SCANNED = "-p 80,443 -w {universe}"
REPLAY = f"smartscan -q -e 1 {SCANNED} --replay {{pairs}}"
TRAIN = f"smartscan train {SCANNED} --mmdb {{places}} {{pairs}}"
ONE_PROBE = "smartscan -q -e 1 -p 80 -d -n 1"
HUNT = "--seeds {seeds} -n $((5 * {n}))"
# The gateway's address belongs to nobody, so frames die on arrival.
LINK = "-i scan0 -G 02:00:00:00:00:99"
ZMAP = f"zmap -C /dev/null -p 80 -r 0 -T 1 -c 1 -q --disable-syslog {LINK}"
MASSCAN = "masscan -c /dev/null"

# Inputs that a command writes to the file or folder `made`.
RECIPES = {
    "bundle": f"{TRAIN} --method parallel -o made",
    "veclm": "smartscan ipv6 train --seeds {seeds} --epochs 1 -o made",
    "shards": f"mkdir made && for i in 0 1 2 3; do {REPLAY} -O csv --shards 4"
    " --shard $i -o made/$i.csv -m made/$i.json; done",
    "all_open": "smartscan -q -e 1 -p 80 -d -w {sweep} --probe-log - >made",
    "updates_bzip2": "bzip2 <{updates} >made",
    **{name: f"{packer} <{{pairs}} >made" for name, packer in PACKERS.items()},
}


def reading(name: str, source: str, peer: str, usual: int = 200_000) -> Row:
    """The peer only prints each open address and port."""
    command = f"smartscan -q -e 1 {SCANNED} -n 1 --replay {{{source}}}"
    peers = {peer.split()[0]: peer.replace("FILE", f"{{{source}}}")}
    return Row(f"read {name}", "rows", 100, usual, command, peers)


def loading(name: str, command: str, peers: dict[str, str]) -> Row:
    return Row(f"read {name}", "lines", 100, 100_000, f"{ONE_PROBE} {command}", peers)


CUT_PAIRS = "awk -F, '{{ print $1, $2 }}'"
ROWS = [
    Row("scan, wire", "probes", 256, 400_000,
        f"smartscan -q -p 80 -r 0 -c 1 {LINK} -w {{sweep}}",
        {"zmap": f"{ZMAP} -b /dev/null -w {{sweep}}",
         "masscan": f"{MASSCAN} -p 80 --rate 100000000 --wait 0 -e scan0 --source-ip"
         " 198.19.0.2 --router-mac 02:00:00:00:00:99 -iL {sweep}"}),
    Row("scan, dry run", "probes", 256, 100_000, "smartscan -q -p 80 -d -w {sweep}",
        {"zmap": f"{ZMAP} -d -b /dev/null -w {{sweep}}"}),
    Row("scan, replay", "rows", 100, 200_000, REPLAY),
    *(Row(f"scan, replay, {method}", "rows", 100, 50_000,
          f"{REPLAY} --mmdb {{places}} --tpr 0.95 --method {method}")
      for method in ["adaptive", "sequential", "parallel"]),
    Row("scan, replay, history", "rows", 100, 50_000,
        f"{REPLAY} --mmdb {{places}} --tpr 0.95 --history {{later_pairs}}"),
    Row("scan, replay, state", "rows", 100, 200_000, f"{REPLAY} --state state -o out"),
    Row("demo", "", 0, 0, "smartscan demo"),
    *(Row(f"train, {method}", "rows", 100, 20_000, f"{TRAIN} --method {method} -o out")
      for method in ["adaptive", "sequential", "parallel"]),
    Row("eval", "rows", 500, 10_000,
        f"smartscan eval {SCANNED} --mmdb {{places}} {{pairs}} -o out"),
    Row("blocklist", "rows", 100, 20_000,
        "smartscan blocklist -p 80 -w {universe} --mmdb {places} --model {bundle}"
        " --tpr 0.99"),
    Row("merge", "rows", 100, 200_000, "smartscan merge {shards}/*.json -m out",
        {"sort": "sort -u {shards}/*.csv"}),
    Row("diff", "rows", 100, 200_000,
        "smartscan diff --exhaustive {pairs} {later_pairs} || [ $? = 1 ]",
        {"comm": "sort {pairs} >old && sort {later_pairs} | comm -3 old -"}),
    reading("address,port", "pairs", f"{CUT_PAIRS} FILE"),
    reading("ZMap csv", "zmap_csv", "awk -F, '$4 == 1 {{ print $1, $2 }}' FILE"),
    reading("ZMap json", "zmap_json",
            "jq -c 'select(.success) | [.saddr, .sport]' FILE", 50_000),
    reading("masscan list", "masscan_list", "awk '/^open/ {{ print $4, $3 }}' FILE"),
    reading("masscan json", "masscan_json",
            "jq -c '.[] | [.ip, .ports[]?.port]' FILE", 50_000),
    reading("nmap grepable", "nmap_grepable",
            "awk -F '[ /]' '/open/ {{ print $2, $4 }}' FILE"),
    reading("nmap XML", "nmap_xml", "xmllint --stream --noout FILE", 50_000),
    reading("Censys", "censys", "jq -c '[.ip, .services[].port]' FILE", 10_000),
    *(reading(name, name, f"{name} -dc <FILE | {CUT_PAIRS}") for name in PACKERS),
    loading("-w prefixes", "-w {prefixes}",
            {"zmap": f"{ZMAP} -d -n 1 -b /dev/null -w {{prefixes}}"}),
    loading("-b prefixes", "-b {prefixes} 11.0.0.0/8",
            {"zmap": f"{ZMAP} -d -n 1 -b {{prefixes}} 11.0.0.0/8",
             "masscan": f"{MASSCAN} -sL --excludefile {{prefixes}} 10.0.0.1"}),
    loading("-I addresses", "-I {addresses}",
            {"zmap": f"{ZMAP} -d -n 1 -b /dev/null -w {{addresses}}"}),
    loading("-I IPv6", "-I {hitlist}", {}),
    Row("read --rib", "routes", 100, 100_000,
        f"{ONE_PROBE} 11.0.0.0/16 --tpr 0.95 --method parallel --rib {{rib}}",
        {"bgpdump": "bgpdump -m {rib}"}),
    *(Row(f"write {name}", "rows", 100, 200_000, f"{REPLAY} {options} -o out")
      for name, options in [("csv", "-O csv"), ("json", "-O json"),
                            ("zgrab", "-O zgrab"), ("every field", "-f '*,control'")]),
    *(Row(f"write {name}, all open", "rows", 256, 1_000_000,
          f"smartscan -q -e 1 -p 80 -w {{sweep}} --replay {{all_open}} -O {name}"
          " -o out")
      for name in ["csv", "json"]),
    Row("write probe log", "probes", 256, 1_000_000,
        "smartscan -q -p 80 -d -w {sweep} --probe-log -",
        {"masscan": f"{MASSCAN} -sL -iL {{sweep}}"}),
    Row("ipv6 closed loop", "seeds", 100, 10_000,
        f"smartscan -q -e 1 -p 80 {HUNT} --replay {{hidden}}"),
    *(Row(f"ipv6 generate, {name}", "seeds", 100, 10_000,
          f"smartscan ipv6 generate {HUNT} --generator {name}")
      for name in ["ranked", "6gen"]),
    Row("ipv6 generate, 6veclm", "seeds", 30, 300,
        "smartscan ipv6 generate --seeds {seeds} -n {n} --generator 6veclm"
        " --model {veclm}"),
    Row("ipv6 train", "seeds", 30, 300,
        "smartscan ipv6 train --seeds {seeds} --epochs 1 -o out"),
    Row("ipv6 clusters", "seeds", 30, 300,
        "smartscan ipv6 clusters --seeds {seeds} --model {veclm} --sample {n} -o out"),
    Row("ipv6 eval", "seeds", 100, 2_000,
        f"smartscan ipv6 eval {HUNT} {{hidden}} -o out"),
    *(Row(f"bgp dump, {name}", "routes", 100, 100_000, f"smartscan bgp dump {source}",
          {"bgpdump": f"bgpdump -m {source}"})
      for name, source in [("table", "{rib}"), ("updates", "{updates}"),
                           ("bzip2", "{updates_bzip2}")]),
    Row("bgp prefixes", "routes", 100, 100_000, "smartscan bgp prefixes {rib}",
        {"bgpdump": "bgpdump -m {rib} | cut -d '|' -f 6 | uniq"}),
    Row("bgp features, graph", "ASes", 100, 3_000,
        "smartscan bgp features --graph {as_graph} --all"),
    Row("bgp features, updates", "routes", 100, 100_000,
        "smartscan bgp features {updates} --as 5"),
    Row("bgp detect --as", "routes", 100, 100_000,
        "smartscan bgp detect {updates} --as 5"),
    Row("bgp detect --watch", "routes", 100, 100_000,
        "smartscan bgp detect {updates} --watch 11.0.0.0/16",
        {"bgpdump": "bgpdump -m {updates} | awk '/[|]11[.]0[.]/'"}),
    Row("bgp train", "windows", 150, 5_000, "smartscan bgp train {windows} -o out"),
    Row("bgp eval", "windows", 150, 300, "smartscan bgp eval {windows} -o out"),
]  # fmt: skip


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


class Inputs(dict[str, str]):
    """The paths of the inputs of one size. Each is made when it is first named."""

    def __init__(self, folder: Path, size: int) -> None:
        super().__init__(n=str(size), places=shlex.quote(str(folder / "places.mmdb")))
        self.folder, self.size = folder, size

    def __missing__(self, name: str) -> str:
        # bgpdump tells bzip2 by the name.
        path = self.folder / f"{self.size}-{name.replace('_bzip2', '.bz2')}"
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                self.make(name, Path(scratch))
                Path(scratch, "made").rename(path)
        return shlex.quote(str(path))

    def make(self, name: str, scratch: Path) -> None:
        if name in RECIPES:
            run(RECIPES[name].format_map(self), scratch)
            return
        with open(scratch / "made", "wb") as file:
            parts = MAKERS[name](self.size)
            file.writelines(part.encode() if isinstance(part, str) else part for part in parts)


def run(command: str, folder: Path) -> Cost:
    # A child of this process would start with our own peak, so GNU time reads that.
    # Its clock is too coarse, though.
    with open(folder / "errors", "w+") as errors:
        child = subprocess.Popen(
            ["/usr/bin/time", "-f", "%M", "-o", "peak", "sh", "-c", command],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            errors.seek(0)
            sys.exit(f"bench_all: failed: {command}\n{errors.read()[-500:]}")
    peak = int((folder / "peak").read_text())
    return Cost(usage.ru_utime + usage.ru_stime, peak / 1024)


def measure(template: str, inputs: Inputs) -> Cost:
    command = template.format_map(inputs)
    costs: list[Cost] = []
    while len(costs) < REPEAT_LIMIT and sum(c.seconds for c in costs) < REPEAT_SECONDS:
        with tempfile.TemporaryDirectory(dir=inputs.folder) as scratch:
            costs.append(run(command, Path(scratch)))
    return min(costs)


def keep_link_awake() -> None:
    """masscan ends only when its capture next sees a frame."""
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        while True:
            sender.sendto(b"", ("198.19.0.1", 9))
            time.sleep(0.5)


def figure(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 1 else 3}f}"


def cells_of(row: Row, folder: Path) -> list[str]:
    if not row.usual:
        cost = measure(row.command, Inputs(folder, 0))
        return [row.name, "", "", figure(cost.seconds), "", "", f"{cost.mebibytes:.0f}", ""]
    sizes = [Inputs(folder, size) for size in (row.small, row.usual, 10 * row.usual)]
    ours = [measure(row.command, inputs) for inputs in sizes]
    peers = []
    for name, command in (row.peers or {}).items():
        if shutil.which(name):
            ratios = (
                measure(command, inputs).seconds / cost.seconds for inputs, cost in zip(sizes, ours)
            )
            peers.append(f"{name} " + ", ".join(f"{ratio:.1f}" for ratio in ratios))
    return [
        row.name,
        f"{row.small:,}; {row.usual:,} {row.unit}",
        *(figure(cost.seconds) for cost in ours),
        f"{ours[2].seconds / ours[1].seconds:.1f}",
        ", ".join(f"{cost.mebibytes:.0f}" for cost in ours),
        "; ".join(peers),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression")
    parser.add_argument("--build", type=Path, default=SCRIPTS.parent / "build")
    parser.add_argument("--keep", type=Path, help="keep the inputs here, for reuse")
    options = parser.parse_args()
    rows = [row for row in ROWS if re.search(options.pattern, row.name)]
    if not rows:
        parser.error("no row matches; they are: " + "; ".join(r.name for r in ROWS))
    if "LAB_HOST" not in os.environ:
        os.execv(SCRIPTS / "lab", ["lab", sys.executable, *sys.argv])
    subprocess.run([SCRIPTS / "lab", "--check"], check=True)
    threading.Thread(target=keep_link_awake, daemon=True).start()

    build = options.build.resolve()
    os.environ.update(PATH=f"{build}:{os.environ['PATH']}", LC_ALL="C")
    if not (build / "smartscan").exists():
        parser.error(f"there is no smartscan in {build}; run scripts/build")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        if not (folder / "places.mmdb").exists():
            target = f"cmake --build {shlex.quote(str(build))} --target make-paper-size"
            run(f"{target} && make-paper-size", folder)
        print("| Job | Small; usual input | Small | Usual | Tenfold | Growth | MiB | Peer / ours |")
        print("|---|---|--:|--:|--:|--:|--:|---|")
        for row in rows:
            print("| " + " | ".join(cells_of(row, folder)) + " |", flush=True)


if __name__ == "__main__":
    main()
