"""Which local user is at the other end of a loopback connection. Only Linux can say."""

import os
import socket
import struct
import sys

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, _ESTABLISHED = 4, 20, 1, 1
_HEADER = struct.Struct("=IHHII")  # nlmsghdr
_ANSWER = struct.Struct("=16xxB62xI")  # of inet_diag_msg: the state and the uid

Address = tuple[str, int]


def owner(client: Address, server: Address) -> int | None:
    """The uid of the client's socket, by one exact look-up in the kernel: see sock_diag(7)."""
    if sys.platform != "linux":
        return None
    family = socket.AF_INET6 if ":" in client[0] else socket.AF_INET
    try:
        hosts = (socket.inet_pton(family, host) for host, _ in (client, server))
        query = struct.pack("=BBxxi", family, socket.IPPROTO_TCP, -1)  # in any state
        query += struct.pack("!HH16s16sIq", client[1], server[1], *hosts, 0, -1)  # any interface, no cookie
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(
                _HEADER.pack(_HEADER.size + len(query), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0) + query
            )
            answer = kernel.recv(4096)
    except OSError:
        return None
    if _HEADER.unpack_from(answer)[1] != _SOCK_DIAG_BY_FAMILY:
        return None
    state, uid = _ANSWER.unpack_from(answer)
    # A socket that its owner has closed reads as root's, so only an open one is believed.
    return int(uid) if state == _ESTABLISHED else None


def is_trusted(client: Address, server: Address) -> bool:
    return owner(client, server) in (0, os.geteuid())


def can_tell(host: str) -> bool:
    """Whether this system names the owners of connections to `host`."""
    with socket.create_server(
        (host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET
    ) as listener:
        address = listener.getsockname()[:2]
        with socket.create_connection(address) as probe:
            return is_trusted(probe.getsockname()[:2], address)
