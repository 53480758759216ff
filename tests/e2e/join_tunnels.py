"""Makes the tun devices tun0 and tun1, and carries datagrams between them."""

import contextlib
import fcntl
import os
import select
import struct

# From linux/if_tun.h.
TUNSETIFF = 0x400454CA
IFF_TUN = 0x0001
IFF_NO_PI = 0x1000


def make_tunnel(name: bytes) -> int:
    end = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH22x", name, IFF_TUN | IFF_NO_PI))
    return end


def main() -> None:
    near, far = make_tunnel(b"tun0"), make_tunnel(b"tun1")
    print("joined", flush=True)
    while True:
        for end in select.select([near, far], [], [])[0]:
            with contextlib.suppress(OSError):  # the other end is still down
                os.write(far if end == near else near, os.read(end, 2048))


if __name__ == "__main__":
    main()
