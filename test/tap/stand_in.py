"""A strict stand-in for S3 and for a web server, over a folder, on 127.0.0.1.

    /lake/KEY    a bucket in us-east-1; see KEY_ID and SECRET
    /web/PATH    the same files, for anyone, with ranges
    /plain/PATH  the same, without ranges, a length or a version

`python3 stand_in.py FOLDER [--delay SECONDS]` prints its address, and serves
until its input ends. Tests make a StandIn, and add faults with `intercept`.
"""

import argparse
import base64
import calendar
import hashlib
import hmac
import os
import re
import socket
import socketserver
import ssl
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from email.utils import formatdate
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote
from xml.etree import ElementTree
from xml.sax.saxutils import escape

KEY_ID = "testkey"
SECRET = "testsecret123"
SMALLEST_PART = 5 << 20
AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=([^/]+)/(\d{8})/([^/]+)/s3/aws4_request,"
    r" ?SignedHeaders=([^,]+), ?Signature=(\w+)"
)


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes = b""
    bytes_sent: int = 0

    def __post_init__(self) -> None:
        path, _, query = self.target.partition("?")
        pairs = (pair.partition("=") for pair in query.split("&") if pair)
        self.path = unquote(path)
        self.area, _, self.key = self.path[1:].partition("/")
        self.query = {unquote(name): unquote(value) for name, _, value in pairs}


@dataclass
class Reply:
    """The body is `text`, or the bytes `part` of `file`. After `cut_at` bytes of
    it the connection is closed, or with `stalls` left silent."""

    status: int
    text: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    file: Path | None = None
    part: range = range(0)
    has_length: bool = True
    cut_at: int | None = None
    stalls: bool = False


Fault = Callable[[Request], Reply | None]


def xml(name: str, *children: str, **leaves: object) -> str:
    texts = (f"<{tag}>{escape(str(text))}</{tag}>" for tag, text in leaves.items())
    return f"<{name}>{''.join(texts)}{''.join(children)}</{name}>"


def document(status: int, root: str) -> Reply:
    return Reply(status, f'<?xml version="1.0" encoding="UTF-8"?>\n{root}'.encode())


def refusal(status: int, code: str, message: str = "", **more: object) -> Reply:
    return document(status, xml("Error", Code=code, Message=message, **more))


def signature(request: Request, names: str, region: str, secret: str) -> str:
    """What AWS's Signature Version 4 gives for these headers of the request."""
    stamp = request.headers["x-amz-date"]
    scope = [stamp[:8], region, "s3", "aws4_request"]
    pairs = sorted((quote(k, ""), quote(v, "")) for k, v in request.query.items())
    canonical = [
        request.method,
        quote(request.path),
        "&".join(map("=".join, pairs)),
        *(f"{name}:{request.headers[name]}" for name in names.split(";")),
        "",
        names,
        request.headers["x-amz-content-sha256"],
    ]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    key = f"AWS4{secret}".encode()
    for step in *scope, "\n".join(["AWS4-HMAC-SHA256", stamp, "/".join(scope), digest]):
        key = hmac.digest(key, step.encode(), "sha256")
    return key.hex()


def tag_of(status: os.stat_result) -> str:
    return f'"{status.st_ino:x}-{status.st_mtime_ns:x}-{status.st_size:x}"'


class Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True
    server: "StandIn"

    def handle(self) -> None:
        while line := self.rfile.readline().decode("latin-1"):
            method, target, _ = line.split(" ")
            request = Request(method, target, {})
            while line := self.rfile.readline().decode("latin-1").strip():
                name, _, value = line.partition(":")
                request.headers[name.lower()] = value.strip()
            length = int(request.headers.get("content-length", 0))
            request.body = self.rfile.read(length)
            if len(request.body) < length:
                return
            reply = self.server.answer(request)
            request.body = b""
            if not reply or not self.send(request, reply):
                return

    def send(self, request: Request, reply: Reply) -> bool:
        """True if the connection can take another request."""
        length = len(reply.part if reply.file else reply.text)
        ending = {"Content-Length": length}
        headers = reply.headers | (ending if reply.has_length else {})
        lines = [f"HTTP/1.1 {reply.status} {HTTPStatus(reply.status).phrase}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        if reply.cut_at is not None:
            length = min(length, reply.cut_at)
        if request.method == "HEAD":
            length = 0
        request.bytes_sent = length
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + reply.text[:length])
        if reply.file and length > 0:
            with open(reply.file, "rb") as file:
                self.connection.sendfile(file, reply.part.start, length)
        if reply.stalls:
            self.rfile.read()
        return reply.has_length and reply.cut_at is None


class StandIn(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 512

    def __init__(
        self, folder: Path, delay: float = 0, tls: ssl.SSLContext | None = None
    ) -> None:
        super().__init__(("127.0.0.1", 0), Connection)
        self.folder, self.delay, self.tls = folder, delay, tls
        self.address = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_address[1]}"
        self.region = "us-east-1"
        self.page_size = 1000
        self.is_public = False
        self.tokens: dict[str, str | None] = {KEY_ID: None}
        self.requests: list[Request] = []
        self.uploads: dict[str, dict[int, bytes]] = {}
        self.metadata: dict[str, dict[str, str]] = {}  # By key or by upload.
        self.faults: list[tuple[str, Fault, Iterator[int]]] = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        try:
            secure = self.tls and self.tls.wrap_socket(request, server_side=True)
            with secure or request as connection:
                Connection(connection, client_address, self)
        except (ConnectionError, ssl.SSLError):
            pass  # A client may hang up at any time.

    def intercept(self, pattern: str, fault: Fault, times: int = sys.maxsize) -> None:
        """Has `fault` answer the next requests whose "METHOD /target" matches.
        It may call `serve` for the proper reply. None closes the connection."""
        self.faults.append((pattern, fault, iter(range(1, times + 1))))

    def answer(self, request: Request) -> Reply | None:
        self.requests.append(request)
        time.sleep(self.delay)
        for pattern, fault, turns in self.faults:
            line = f"{request.method} {request.target}"
            if re.search(pattern, line) and next(turns, 0) > 0:
                return fault(request)
        return self.serve(request)

    def serve(self, request: Request) -> Reply:
        is_read = request.method in ("GET", "HEAD")
        for path in request.key, request.query.get("prefix", ""):
            if ".." in path.split("/") or path.startswith("/"):
                return refusal(400, "InvalidObjectName", "It would leave the folder.")
        if request.area in ("web", "plain") and is_read:
            return self.read(request)
        if request.area != "lake":
            return refusal(404, "NoSuchBucket", "There is no such bucket.")
        if refused := self.check_signature(request):
            return refused
        if not is_read:
            return self.write(request)
        return self.read(request) if request.key else self.list_keys(request.query)

    def check_signature(self, request: Request) -> Reply | None:
        headers = request.headers
        if "authorization" not in headers:
            return None if self.is_public else refusal(403, "AccessDenied")
        if not (found := AUTHORIZATION.fullmatch(headers["authorization"])):
            return refusal(400, "AuthorizationHeaderMalformed")
        key_id, date, region, names, signed = found.groups()
        stamp = time.strptime(headers["x-amz-date"], "%Y%m%dT%H%M%SZ")
        needed = {"host", *(name for name in headers if name.startswith("x-amz-"))}
        hashes = hashlib.sha256(request.body).hexdigest(), "UNSIGNED-PAYLOAD"
        if region != self.region:
            return refusal(400, "AuthorizationHeaderMalformed", Region=self.region)
        if key_id not in self.tokens:
            return refusal(403, "InvalidAccessKeyId", f"There is no key {key_id}.")
        if (token := headers.get("x-amz-security-token")) != self.tokens[key_id]:
            return refusal(400, "ExpiredToken", f"The token {token} has expired.")
        if abs(calendar.timegm(stamp) - time.time()) > 900:
            return refusal(403, "RequestTimeTooSkewed")
        if not needed <= set(names.split(";")) or "accept-encoding" in names:
            return refusal(403, "AccessDenied", "The wrong headers are signed.")
        if headers["x-amz-content-sha256"] not in hashes:
            return refusal(400, "XAmzContentSHA256Mismatch")
        if (
            not headers["x-amz-date"].startswith(date)
            or names.split(";") != sorted(names.split(";"))
            or signed != signature(request, names, region, SECRET)
        ):
            return refusal(403, "SignatureDoesNotMatch", "Check your secret key.")
        return None

    def read(self, request: Request) -> Reply:
        file = self.folder / request.key
        if not file.is_file():
            return refusal(404, "NoSuchKey", "There is no such key.")
        status = file.stat()
        whole = range(status.st_size)
        if request.area == "plain":
            return Reply(200, file=file, part=whole, has_length=False)
        headers = {
            "ETag": tag_of(status),
            "Last-Modified": formatdate(status.st_mtime, usegmt=True),
            "Accept-Ranges": "bytes",
            **self.metadata.get(request.key, {}),
        }
        if request.headers.get("if-match", headers["ETag"]) != headers["ETag"]:
            return refusal(412, "PreconditionFailed")
        if "range" not in request.headers:
            return Reply(200, b"", headers, file, whole)
        first, last = request.headers["range"].removeprefix("bytes=").split("-")
        if not (part := whole[int(first) : int(last) + 1 if last else None]):
            return refusal(416, "InvalidRange")
        headers["Content-Range"] = f"bytes {part[0]}-{part[-1]}/{len(whole)}"
        return Reply(206, b"", headers, file, part)

    def keys(self, prefix: str, is_deep: bool) -> Iterator[str]:
        """Without `is_deep`, a folder that holds keys stands for them."""
        parent = prefix[: prefix.rfind("/") + 1]
        if not (self.folder / parent).is_dir():
            return
        for entry in list(os.scandir(self.folder / parent)):
            if not (key := parent + entry.name).startswith(prefix):
                continue
            if not entry.is_dir():
                yield key
            elif is_deep:
                yield from self.keys(key + "/", True)
            elif any(self.keys(key + "/", True)):
                yield key + "/"

    def list_keys(self, query: dict[str, str]) -> Reply:
        def spell(key: str) -> str:
            return quote_plus(key, "/") if "encoding-type" in query else key

        def describe(key: str) -> str:
            if key.endswith("/"):
                return xml("CommonPrefixes", Prefix=spell(key))
            status = os.stat(f"{self.folder}/{key}")
            return xml(
                "Contents",
                Key=spell(key),
                Size=status.st_size,
                ETag=tag_of(status),
                LastModified=time.strftime("%FT%T.000Z", time.gmtime(status.st_mtime)),
            )

        # Tokens begin with "+/", which only a careful client sends back intact.
        mark = b"\xfb\xff\xff"
        token = base64.b64decode(query.get("continuation-token", ""), validate=True)
        after = token.removeprefix(mark).decode()
        keys = self.keys(query.get("prefix", ""), not query.get("delimiter"))
        rest = sorted(key for key in keys if key > after)
        page = rest[: min(self.page_size, int(query.get("max-keys", 1000)))]
        leaves = {"IsTruncated": str(page != rest).lower(), "KeyCount": len(page)}
        if page != rest:
            token = base64.b64encode(mark + page[-1].encode())
            leaves["NextContinuationToken"] = token.decode()
        if "encoding-type" in query:
            leaves["EncodingType"] = "url"
        return document(200, xml("ListBucketResult", *map(describe, page), **leaves))

    def write(self, request: Request) -> Reply:
        file = self.folder / request.key
        upload = request.query.get("uploadId")
        metadata = {k: v for k, v in request.headers.items() if "x-amz-meta-" in k}
        if request.method != "DELETE" and "content-length" not in request.headers:
            return refusal(411, "MissingContentLength")
        if "uploads" in request.query:
            upload = f"{uuid.uuid4()}+/="
            self.uploads[upload], self.metadata[upload] = {}, metadata
            return document(200, xml("InitiateMultipartUploadResult", UploadId=upload))
        if upload and upload not in self.uploads:
            return refusal(404, "NoSuchUpload")
        if request.method == "DELETE":
            self.uploads.pop(upload) if upload else file.unlink(missing_ok=True)
            return Reply(204)
        if upload and request.method == "PUT":
            self.uploads[upload][int(request.query["partNumber"])] = request.body
            return Reply(200, headers={"ETag": tag_of_part(request.body)})
        if request.headers.get("if-none-match") == "*" and file.exists():
            return refusal(412, "PreconditionFailed")
        parts = [request.body]
        if upload:
            if not (parts := named_parts(self.uploads[upload], request.body)):
                return refusal(400, "InvalidPart")
            del self.uploads[upload]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"".join(parts))
        self.metadata[request.key] = self.metadata[upload] if upload else metadata
        result = xml("CompleteMultipartUploadResult")
        return document(200, result) if upload else Reply(200)


def tag_of_part(content: bytes) -> str:
    return f'"{hashlib.sha1(content).hexdigest()}"'


def named_parts(received: dict[int, bytes], manifest: bytes) -> list[bytes]:
    """The parts, if all are named in order and all but the last are of one size."""
    named = [
        (part.findtext("PartNumber"), part.findtext("ETag"))
        for part in ElementTree.fromstring(manifest)
    ]
    parts = [content for _, content in sorted(received.items())]
    expected = [(str(n), tag_of_part(received[n])) for n in sorted(received)]
    sizes = {len(content) for content in parts[:-1]}
    is_sound = len(sizes) <= 1 and all(size >= SMALLEST_PART for size in sizes)
    return parts if named == expected and is_sound else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--delay", type=float, default=0, help="before each reply")
    arguments = parser.parse_args()
    print(StandIn(arguments.folder, arguments.delay).address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
