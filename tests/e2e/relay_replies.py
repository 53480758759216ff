"""usage: relay_replies.py SECONDS COPIES [VLAN]

Sends each datagram that reaches relay1 on to the scanner, SECONDS later and COPIES times.
They wait in a ring, so a busy machine delays them further but loses none.
"""

import socket
import struct
import sys
import time

from record_probes import ETH_P_IP, RING_SIZE, TP_STATUS_USER, TPACKET2_HDR, start_recording

SLOT_SIZE = 256
ETH_P_8021Q = 0x8100
SCANNER_AND_HOST = bytes.fromhex("020000000001 020000000002")


def main() -> None:
    delay, copies = float(sys.argv[1]), int(sys.argv[2])
    tags = b"".join(struct.pack("!HH", ETH_P_8021Q, int(vlan)) for vlan in sys.argv[3:])
    header = SCANNER_AND_HOST + tags + struct.pack("!H", ETH_P_IP)
    ring = start_recording("relay1", SLOT_SIZE)
    cable = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
    cable.bind(("host0", 0))
    print("relaying", flush=True)
    for slot in range(0, RING_SIZE, SLOT_SIZE):
        while not TPACKET2_HDR.unpack_from(ring, slot)[0] & TP_STATUS_USER:
            time.sleep(0.01)
        _, _, size, _, offset, seconds, nanoseconds = TPACKET2_HDR.unpack_from(ring, slot)
        # Sleeping for each datagram, even for no time, would fall behind on a busy machine.
        while time.time() < seconds + nanoseconds / 1e9 + delay:
            time.sleep(0.01)
        for _ in range(copies):
            cable.send(header + ring[slot + offset : slot + offset + size])


if __name__ == "__main__":
    main()
