"""Networks of a test's own, and what stands between a client and its server."""

import select
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress


def own_network(*setup):
    """A command that runs a program in a new network namespace."""
    script = "; ".join(["set -e", "ip link set lo up", *setup, 'exec "$@"'])
    return ["unshare", "--user", "--map-root-user", "--net", "sh", "-c", script, "-"]


def network_of(process):
    return ["nsenter", "--user", "--net", "--preserve-credentials", "-t", str(process.pid)]


@contextmanager
def _holding(command):
    holder = [*command, "sh", "-c", "ip link set lo up; echo; exec cat"]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


@contextmanager
def two_computers():
    """The commands that run a program at 10.7.0.1 and at 10.7.0.2, on one cable with no router."""
    with (
        _holding(own_network()) as first,
        _holding([*network_of(first), "unshare", "--net"]) as second,
    ):
        ends = [network_of(first), network_of(second)]
        cable = f"ip link add cable type veth peer name cable netns {second.pid}"
        subprocess.run([*ends[0], *cable.split()], check=True)
        for number, end in enumerate(ends, 1):
            script = f"ip address add 10.7.0.{number}/24 dev cable; ip link set cable up"
            subprocess.run([*end, "sh", "-ec", script], check=True)
        yield ends


def _socket(kind=socket.SOCK_DGRAM, port=0):
    made = socket.socket(type=kind)
    made.bind(("127.0.0.1", port))
    return made


class Relay:
    """Passes one client's traffic to a server and back, as a home router does, and keeps a copy.

    `meddle` turns a datagram into those that are passed on. With a `stream`, TCP is passed too:
    that is given each connection's number, how many bytes it has brought the client, and the next
    ones. It returns what to pass on, no bytes to stall the connection, or None to cut it.
    """

    def __init__(self, address, meddle=lambda datagram: [datagram], stream=None):
        host, port = address.split(":")
        self._server = (host, int(port))
        self._meddle = meddle
        self._stream = stream
        self._listener = _socket(socket.SOCK_STREAM)
        self._inner = _socket(port=self._listener.getsockname()[1])
        self._outer = _socket()
        self._is_open = True
        self._threads = [threading.Thread(target=self._pass_datagrams)]
        if stream:
            self._listener.listen()
            self._threads.append(threading.Thread(target=self._accept))
        self.address = f"127.0.0.1:{self._inner.getsockname()[1]}"
        self.up, self.down, self.streamed = [], [], bytearray()

    def change_port(self):
        self._outer = _socket()

    def _pass_datagrams(self):
        client = None
        while self._is_open:
            outer = self._outer
            for ready in select.select([self._inner, outer], [], [], 0.05)[0]:
                datagram, sender = ready.recvfrom(2000)
                if ready is outer:
                    self.down.append(datagram)
                    way = (self._inner, client)
                else:
                    client = sender
                    self.up.append(datagram)
                    way = (outer, self._server)
                for each in self._meddle(datagram):
                    way[0].sendto(each, way[1])

    def _accept(self):
        number = 0
        while self._is_open:
            if select.select([self._listener], [], [], 0.05)[0]:
                given = (self._listener.accept()[0], number)
                self._threads.append(threading.Thread(target=self._pass_stream, args=given))
                self._threads[-1].start()
                number += 1

    def _pass_stream(self, client, number):
        so_far = 0
        with ExitStack() as closing, suppress(ConnectionError):
            closing.enter_context(client)
            server = closing.enter_context(socket.create_connection(self._server))
            heard = [client, server]
            while self._is_open:
                for ready in select.select(heard, [], [], 0.05)[0]:
                    data = ready.recv(4096)
                    self.streamed += data
                    passed = data if ready is client else self._stream(number, so_far, data)
                    if not data or passed is None:
                        return
                    if not passed:
                        heard = [client]
                    (server if ready is client else client).sendall(passed)
                    so_far += len(data) * (ready is server)

    def __enter__(self):
        for thread in self._threads[:]:
            thread.start()
        return self

    def __exit__(self, *_):
        self._is_open = False
        for thread in self._threads:
            thread.join()
        self._listener.close()
