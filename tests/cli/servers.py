"""Small media servers on loopback, for halo to call."""

import base64
import contextlib
import socket
import struct
import threading
import time

TS_PACKET = 188


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def paced(stream, seconds):
    """Yields a transport stream in pieces, spread evenly over so many seconds."""
    began = time.monotonic()
    for at in range(0, len(stream), 7 * TS_PACKET):
        time.sleep(max(began + seconds * at / len(stream) - time.monotonic(), 0))
        yield stream[at : at + 7 * TS_PACKET]


class Server:
    """Gives each connection to the next handler, and refuses calls once they are used up."""

    def __init__(self, *handlers):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.socket.getsockname()[1]}"
        self.calls = []
        self.finished = threading.Event()
        threading.Thread(target=self.serve, args=[handlers], daemon=True).start()

    def serve(self, handlers):
        with self.socket:
            for handler in handlers:
                with contextlib.suppress(OSError), self.socket.accept()[0] as connection:
                    self.calls.append(time.monotonic())
                    handler(connection)
        self.finished.set()


def sending(stream, seconds=0):
    return lambda connection: [connection.sendall(piece) for piece in paced(stream, seconds)]


def stalling(before=lambda connection: None):
    """Says nothing more until the caller hangs up."""

    def handle(connection):
        before(connection)
        while connection.recv(4096):
            pass

    return handle


def read_request(file):
    lines = iter(lambda: file.readline().decode().strip(), "")
    return next(lines, ""), dict(line.split(": ", 1) for line in lines)


def http(body, length=None, status="200 OK"):
    def handle(connection):
        read_request(connection.makefile("rb"))
        head = f"HTTP/1.1 {status}\r\nContent-Length: {length or len(body)}\r\nConnection: close"
        connection.sendall(head.encode() + b"\r\n\r\n" + body)

    return handle


def rtsp(stream, seconds, login):
    """A network camera that wants a password, and sends a transport stream over its connection."""
    description = f"v=0\r\ns={login}\r\nt=0 0\r\nm=video 0 RTP/AVP 33\r\na=control:video\r\n"
    replies = {
        "DESCRIBE": f"Content-Length: {len(description)}\r\n\r\n{description}",
        "SETUP": "Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n",
    }

    def handle(connection):
        file, method = connection.makefile("rb"), None
        while method not in ("PLAY", ""):
            line, headers = read_request(file)
            allowed = (
                headers.get("Authorization") == "Basic " + base64.b64encode(login.encode()).decode()
            )
            status = (
                "200 OK" if allowed else '401 Unauthorized\r\nWWW-Authenticate: Basic realm="x"'
            )
            method = line.split(" ")[0] if allowed or not line else None
            rest = replies.get(method, "\r\n")
            connection.sendall(
                f"RTSP/1.0 {status}\r\nCSeq: {headers.get('CSeq')}\r\n{rest}".encode()
            )
        for number, piece in enumerate(paced(stream, seconds)):
            packet = struct.pack(">BBHII", 0x80, 33, number, number * 90, 1) + piece
            connection.sendall(struct.pack(">cBH", b"$", 0, len(packet)) + packet)

    return handle
