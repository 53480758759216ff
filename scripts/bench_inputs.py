"""The made-up inputs of bench_all.py. Each is a function of its size and a fixed seed."""

import functools
import ipaddress
import itertools
import json
import socket
import struct
from collections.abc import Callable, Iterator
from random import Random

SEED = 1
FIRST_ADDRESS = 10 << 24
ADDRESSES_A_ROW = 10
START_TIME = 1_700_000_100
SYSTEMS, PEERS = 2000, 8

Content = Iterator[str] | Iterator[bytes]
MAKERS: dict[str, Callable[[int], Content]] = {}


def made(maker: Callable[[int], Content]) -> Callable[[int], Content]:
    MAKERS[maker.__name__] = maker
    return maker


def dotted(address: int) -> str:
    return socket.inet_ntoa(address.to_bytes(4, "big"))


@made
def sweep(size: int) -> Content:
    first = ipaddress.IPv4Address(FIRST_ADDRESS)
    return (f"{n}\n" for n in ipaddress.summarize_address_range(first, first + size - 1))


@made
def universe(size: int) -> Content:
    return sweep(size * ADDRESSES_A_ROW)


@functools.lru_cache(maxsize=3)
def responders(size: int) -> list[tuple[str, int]]:
    """Pairs of universe(size), clustered by /19 and /24, in a scan's random order."""
    random = Random(SEED)
    span = size * ADDRESSES_A_ROW
    regions = [random.random() ** 3 for _ in range(0, span, 8192)]
    blocks = range(0, span, 256)
    weights = [regions[block >> 13] * random.random() ** 3 for block in blocks]
    pairs: dict[tuple[int, int], None] = {}
    while len(pairs) < size:
        for block in random.choices(blocks, weights, k=size):
            address = FIRST_ADDRESS + block + random.randrange(min(256, span - block))
            pairs[address, 80] = None
            if random.random() < 0.6:
                pairs[address, 443] = None
    rows = [(dotted(address), port) for address, port in pairs][:size]
    random.shuffle(rows)
    return rows


def results(size: int, row: str, head: str = "", foot: str = "") -> Content:
    """`row` has a %s for the address, then a %d for the port."""
    return itertools.chain([head], (row % pair for pair in responders(size)), [foot])


@made
def pairs(size: int) -> Content:
    return results(size, "%s,%d\n", "saddr,sport\n")


@made
def later_pairs(size: int) -> Content:
    """A twentieth of the hosts have moved to another port."""
    rows = responders(size)[::-1]
    return (f"{a},{port if i % 20 else 22}\n" for i, (a, port) in enumerate(rows))


@made
def zmap_csv(size: int) -> Content:
    head = "saddr,sport,classification,success,ttl,timestamp_ts\n"
    return results(size, f"%s,%d,synack,1,54,{START_TIME}\n", head)


@made
def zmap_json(size: int) -> Content:
    return results(size, '{"saddr":"%s","sport":%d,"classification":"synack","success":true}\n')


@made
def masscan_list(size: int) -> Content:
    return (f"open tcp {port} {a} {START_TIME}\n" for a, port in responders(size))


@made
def masscan_json(size: int) -> Content:
    row = (
        '{   "ip": "%s",   "timestamp": "1700000100", "ports": [ {"port": %d, "proto": '
        '"tcp", "status": "open", "reason": "syn-ack", "ttl": 54} ] }\n,\n'
    )
    return results(size, row, "[\n", '{"finished": 1}\n]\n')


@made
def nmap_grepable(size: int) -> Content:
    return results(size, "Host: %s ()\tPorts: %d/open/tcp//http///\n", "# Nmap 7.93\n")


@made
def nmap_xml(size: int) -> Content:
    row = (
        '<host><status state="up" reason="syn-ack"/>\n<address addr="%s" addrtype="ipv4"/>'
        '\n<ports><port protocol="tcp" portid="%d"><state state="open" reason="syn-ack"/>'
        '<service name="http" method="table" conf="3"/></port>\n</ports>\n</host>\n'
    )
    return results(size, row, '<?xml version="1.0"?>\n<nmaprun>\n', "</nmaprun>\n")


@made
def censys(size: int) -> Content:
    headers = {f"header-{i}": [f"value {i}"] for i in range(8)}
    http = {"status_code": 200, "headers": headers, "body": "<p>It works.</p>\n" * 20}
    service = {"port": "%d", "transport_protocol": "TCP", "http": {"response": http}}
    place = {"country": "Norway", "coordinates": {"latitude": 59.9, "longitude": 10.7}}
    record = {"ip": "%s", "services": [service], "location": place}
    return results(size, json.dumps(record).replace('"%d"', "%d") + "\n")


def public_addresses(size: int) -> Iterator[int]:
    random = Random(SEED)
    return (random.randrange(11 << 24, 100 << 24) for _ in range(size))


@made
def addresses(size: int) -> Content:
    return (f"{dotted(address)}\n" for address in public_addresses(size))


@made
def prefixes(size: int) -> Content:
    return (f"{dotted(a & ~15)}/{28 + a % 5}\n" for a in public_addresses(size))


def ipv6_hosts(count: int) -> Iterator[tuple[str, bool]]:
    """Networks of 250 hosts, each with its own subnets and gaps. A fifth are seeds."""
    random = Random(SEED)
    slot = 0
    for i in range(count):
        network, subnets = i // 250, 2 ** (i // 250 % 10)
        slot = (slot if i % 250 else 0) + 1 + random.randrange(2 ** (network % 7))
        address = f"2a00:{network:x}:1:{slot % subnets:x}::{1 + slot // subnets:x}\n"
        yield address, random.random() < 0.2


@made
def hitlist(size: int) -> Content:
    return (address for address, _ in ipv6_hosts(size))


@made
def seeds(size: int) -> Content:
    return (address for address, is_seed in ipv6_hosts(5 * size) if is_seed)


@made
def hidden(size: int) -> Content:
    return (address for address, is_seed in ipv6_hosts(5 * size) if not is_seed)


@functools.cache
def providers(count: int) -> list[list[int]]:
    """Of each AS from 1, by preferential attachment: the first AS has none."""
    random = Random(SEED)
    ends = [1]
    chosen: list[list[int]] = [[], []]
    for system in range(2, count + 1):
        chosen.append(sorted(set(random.choices(ends, k=random.choice([1, 1, 2, 4])))))
        ends += [*chosen[system], system]
    return chosen


@made
def as_graph(size: int) -> Content:
    return (f"{a} {b}\n" for a, above in enumerate(providers(size)) for b in above)


def route(random: Random, peer: int, number: int) -> bytes:
    """The attributes of a path from the peer, over AS 1, to the prefix's origin."""
    path = [2 + number % (SYSTEMS - 1)]
    while path[0] != 1:
        path.insert(0, random.choice(providers(SYSTEMS)[path[0]]))
    path.insert(0, 64500 + peer)
    segment = struct.pack(f">BB{len(path)}I", 2, len(path), *path)
    community = struct.pack(">HH", 64500 + peer, random.randrange(1000))
    parts = [(1, b"\0"), (2, segment), (3, peer_address(peer)), (8, community)]
    return b"".join(
        bytes([0xC0 if kind == 8 else 0x40, kind, len(value)]) + value for kind, value in parts
    )


def peer_address(peer: int) -> bytes:
    return bytes([192, 0, 2, 1 + peer])


def routed_prefix(number: int) -> bytes:
    return bytes([24]) + ((11 << 16) + number + number // 3).to_bytes(3, "big")


def mrt_record(time: int, kind: int, subtype: int, body: bytes) -> bytes:
    return struct.pack(">IHHI", time, kind, subtype, len(body)) + body


@made
def rib(size: int) -> Content:
    """TABLE_DUMP_V2 of RFC 6396, with `size` routes."""
    random = Random(SEED)
    index = struct.pack(">IHH", 1, 0, PEERS) + b"".join(
        b"\2" + 2 * peer_address(peer) + struct.pack(">I", 64500 + peer) for peer in range(PEERS)
    )
    yield mrt_record(START_TIME, 13, 1, index)
    for number in range(size // PEERS):
        body = struct.pack(">I4sH", number, routed_prefix(number), PEERS)
        for peer in range(PEERS):
            attributes = route(random, peer, number)
            body += struct.pack(">HIH", peer, START_TIME, len(attributes)) + attributes
        yield mrt_record(START_TIME, 13, 2, body)


@made
def updates(size: int) -> Content:
    """BGP4MP_MESSAGE_AS4 at 20 a second. A tenth are withdrawals."""
    random = Random(SEED)
    for i in range(size):
        peer, number = random.randrange(PEERS), random.randrange(10 * SYSTEMS)
        if i % 10:
            attributes = route(random, peer, number)
            body = struct.pack(">HH", 0, len(attributes)) + attributes
            body += routed_prefix(number)
        else:
            body = struct.pack(">H4sH", 4, routed_prefix(number), 0)
        session = struct.pack(">IIHH4sI", 64500 + peer, 1, 0, 1, peer_address(peer), 1)
        message = b"\xff" * 16 + struct.pack(">HB", 19 + len(body), 2) + body
        yield mrt_record(START_TIME + i // 20, 16, 4, session + message)


@made
def windows(size: int) -> Content:
    """Four events and a quiet period. An event moves some features for a while."""
    random = Random(SEED)
    yield "event,category,window,label," + ",".join(f"f{i}" for i in range(14)) + "\n"
    for event, category in enumerate(["leak"] * 4 + ["quiet"]):
        shifts = [random.gauss(0, 3) * (random.random() < 0.5) for _ in range(14)]
        for window in range(size // 5):
            label = category == "leak" and 0.6 < window / (size // 5) < 0.8
            cells = [f"{random.gauss(100 + label * shift, 1):.4f}" for shift in shifts]
            yield f"event{event},{category},{window},{label:d},{','.join(cells)}\n"
