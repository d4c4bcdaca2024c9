"""A loopback HTTP server that hands each request to a function, and streams its response."""

import contextlib
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

MAX_BODY = 32 << 20


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]
    """With names in lower case."""
    body: bytes


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str]
    chunks: Iterable[bytes]
    """Raises ConnectionError if the stream breaks."""


class Server(ThreadingTCPServer):
    """Not `HTTPServer`, which looks up its own name as it starts."""

    allow_reuse_address = True
    daemon_threads = True

    def run(self) -> None:
        with self:
            self.serve_forever()


def serve(answer: Callable[[Request], Response], port: int = 0) -> Server:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            # A broken stream ends without its last chunk, so the client knows that it broke.
            with contextlib.suppress(ConnectionError):
                super().handle()

        def do_POST(self) -> None:
            size = int(self.headers.get("content-length", 0))
            if size > MAX_BODY or "transfer-encoding" in self.headers:
                return self.send_error(413, "Give a length, of at most 32 MB")
            headers = {name.lower(): value for name, value in self.headers.items()}
            return self.stream(
                answer(Request(self.command, self.path, headers, self.rfile.read(size)))
            )

        do_GET = do_POST  # noqa: N815

        def stream(self, response: Response) -> None:
            self.send_response(response.status)
            for name, value in (response.headers | {"transfer-encoding": "chunked"}).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in filter(None, response.chunks):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")

        def log_message(self, format: str, *args: object) -> None:
            """Calls are recorded by the gateway."""

    server = Server(("127.0.0.1", port), Handler)
    threading.Thread(target=server.run, daemon=True).start()
    return server
