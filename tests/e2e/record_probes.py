"""usage: record_probes.py FILE COMMAND...

Runs COMMAND, then writes "SECONDS ADDRESS PORT" to FILE for each SYN that host0 received meanwhile.
tcpdump cannot do this in a user namespace, where it fails to drop its privileges. The kernel
keeps the whole recording in a ring, so no reader competes with the scan for a core.
"""

import mmap
import socket
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# From linux/if_packet.h and linux/if_ether.h.
SOL_PACKET = 263
PACKET_RX_RING = 5
PACKET_VERSION = 10
TPACKET_V2 = 1
TP_STATUS_USER = 1
TPACKET2_HDR = struct.Struct("IIIHHII")
ETH_P_IP = 0x0800

SLOT_SIZE = 128
BLOCK_SIZE = 1 << 16
RING_SIZE = 1 << 27
# Of IP without options, then TCP: protocol, destination address, destination port, flags.
HEADERS = struct.Struct("!9xB6x4s2xH9xB")
SYN = 0x02


def start_recording(interface: str, slot_size: int) -> mmap.mmap:
    with socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM) as tap:
        tap.setsockopt(SOL_PACKET, PACKET_VERSION, TPACKET_V2)
        layout = (BLOCK_SIZE, RING_SIZE // BLOCK_SIZE, slot_size, RING_SIZE // slot_size)
        tap.setsockopt(SOL_PACKET, PACKET_RX_RING, struct.pack("4I", *layout))
        tap.bind((interface, ETH_P_IP))
        return mmap.mmap(tap.fileno(), RING_SIZE)  # which keeps the socket open


def probe_lines(ring: mmap.mmap) -> Iterator[str]:
    for slot in range(0, RING_SIZE, SLOT_SIZE):
        status, _, _, _, offset, seconds, nanoseconds = TPACKET2_HDR.unpack_from(ring, slot)
        if not status & TP_STATUS_USER:
            return
        protocol, address, port, flags = HEADERS.unpack_from(ring, slot + offset)
        if protocol == socket.IPPROTO_TCP and flags == SYN:
            yield f"{seconds}.{nanoseconds:09d} {socket.inet_ntoa(address)} {port}\n"
    sys.exit("record_probes: more packets came than the ring holds")


def main() -> int:
    ring = start_recording("host0", SLOT_SIZE)
    status = subprocess.call(sys.argv[2:])
    Path(sys.argv[1]).write_text("".join(probe_lines(ring)))
    return status


if __name__ == "__main__":
    sys.exit(main())
