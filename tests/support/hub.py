"""A stand-in for the Hub on 127.0.0.1, with commits, LFS, logins, and failures on demand."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "hf_standin"
LAST_COMMIT = {"id": "0" * 40, "title": "", "date": "2026-01-01T00:00:00.000Z"}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def is_lfs(path):
    return path.endswith(".parquet")


def oid(path, content):
    return sha256(content) if is_lfs(path) else hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=dict)

    @property
    def head(self):
        return [*self.commits][-1]

    @property
    def files(self):
        return self.commits[self.head]

    def commit(self, changes):
        """None removes a file."""
        files = (self.files if self.commits else {}) | changes
        self.commits[f"{id(self):x}{len(self.commits):x}".rjust(40, "a")] = {
            k: v for k, v in files.items() if v is not None
        }


class Hub(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.objects, self.uploads, self.served = {}, {}, [], 0
        # Called with each request's method and path. A status that it gives is the answer, and 0 hangs up.
        self.before = self.after = lambda method, path: None
        self.card_fault = lambda card: None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def create(self, id, *, private=False, **files):
        self.repositories[id] = Repository(private)
        self.repositories[id].commit({".gitattributes": b"*.parquet filter=lfs"} | files)
        return self.repositories[id]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        body, address = self.rfile.read(int(self.headers.get("Content-Length", 0))), urlsplit(self.path)
        path = unquote(address.path)
        if (status := self.server.before(self.command, path)) is None:
            answer = self.answer(path, parse_qs(address.query), body)
            status = self.server.after(self.command, path)
        if status == 0:
            return
        status, content, headers = (
            (status, {"error": "On demand"}, {"RateLimit": '"api";r=0;t=7'}) if status else answer
        )
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), "Content-Type": "application/json", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.server.served += len(content)
            self.wfile.write(content)

    do_POST = do_PUT = do_HEAD = do_GET

    def answer(self, path, query, body):
        hub, is_known = self.server, self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if path.startswith("/objects/"):
            hub.objects[sha256(body)] = body
            hub.uploads.append(sha256(body))
            return 200, b"", {}
        if path == "/api/validate-yaml":
            if reason := hub.card_fault(json.loads(body)["content"]):
                return 400, {"errors": [{"message": reason}], "warnings": []}, {}
            return 200, {"errors": [], "warnings": []}, {}
        found = re.fullmatch(r"(?:/api)?/datasets/([^/]+/[^/]+?)(?:\.git)?(?:/([\w-]+)/([^/]+)/?(.*))?", path)
        repository = found and hub.repositories.get(found[1])
        if not is_known and not (repository and not repository.private and self.command != "POST"):
            return 401, {"error": "Invalid credentials"}, {}
        if path == "/api/repos/create":
            asked = json.loads(body)
            hub.create(
                id := f"{asked['organization']}/{asked['name']}",
                private=asked.get("visibility") == "private" or bool(asked.get("private")),
            )
            return 200, {"url": f"{hub.url}/datasets/{id}"}, {}
        if not repository:
            return 404, {"error": "Not found"}, {"X-Error-Code": "RepoNotFound"}
        id, action, revision, name = found.groups()
        if action == "info":
            return 200, {"objects": [self.upload_of(one) for one in json.loads(body)["objects"]]}, {}
        commit = repository.head if revision in (None, "main") else revision
        if (files := repository.commits.get(commit)) is None:
            return 404, {"error": "No such revision"}, {"X-Error-Code": "RevisionNotFound"}
        if action in (None, "revision"):
            return (
                200,
                {
                    "id": id,
                    "sha": commit,
                    "private": repository.private,
                    "siblings": [{"rfilename": one} for one in files],
                },
                {},
            )
        if action == "tree":
            prefix, is_deep = f"{name}/" if name else "", query.get("recursive", [""])[0].lower() == "true"
            inside = [one for one in entries(files) if one["path"].startswith(prefix)]
            shown = [one for one in inside if is_deep or "/" not in one["path"][len(prefix) :]]
            return (200, shown, {}) if shown else (404, {}, {"X-Error-Code": "EntryNotFound"})
        if action == "paths-info":
            return 200, [one for one in entries(files) if one["path"] in parse_qs(body.decode())["paths"]], {}
        if action == "preupload":
            modes = [
                {
                    "path": (name := one["path"]),
                    "uploadMode": "lfs" if is_lfs(name) else "regular",
                    "shouldIgnore": False,
                }
                | ({"oid": oid(name, files[name])} if name in files else {})
                for one in json.loads(body)["files"]
            ]
            return 200, {"files": modes}, {}
        return self.commit(id, repository, body) if action == "commit" else self.download(commit, name, files)

    def upload_of(self, wanted):
        upload = {"upload": {"href": f"{self.server.url}/objects/{wanted['oid']}?signature=secret"}}
        return wanted | ({} if wanted["oid"] in self.server.objects else {"actions": upload})

    def commit(self, id, repository, body):
        header, *lines = map(json.loads, body.splitlines())
        if header["value"].get("parentCommit", repository.head) != repository.head:
            return 412, {"error": "A commit has happened since."}, {}
        contents = {
            "file": lambda value: base64.b64decode(value["content"]),
            "lfsFile": lambda value: self.server.objects[value["oid"]],
            "deletedFile": lambda value: None,
        }
        repository.commit({line["value"]["path"]: contents[line["key"]](line["value"]) for line in lines})
        return (
            200,
            {"commitUrl": f"{self.server.url}/datasets/{id}/commit/{repository.head}", "commitOid": repository.head},
            {},
        )

    def download(self, commit, name, files):
        if name not in files:
            return 404, {}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}
        headers = {"ETag": f'"{oid(name, files[name])}"', "X-Repo-Commit": commit}
        if part := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            return 206, files[name][int(part[1]) : int(part[2] or len(files[name])) + 1], headers
        return 200, files[name], headers


def entries(files):
    folders = {name[: slash.start()] for name in files for slash in re.finditer("/", name)}
    yield from (
        {"type": "directory", "path": name, "oid": "0" * 40, "lastCommit": LAST_COMMIT} for name in sorted(folders)
    )
    for name, content in files.items():
        lfs = {"lfs": {"oid": sha256(content), "size": len(content), "pointerSize": 130}} if is_lfs(name) else {}
        yield {
            "type": "file",
            "path": name,
            "size": len(content),
            "oid": oid("", content),
            "lastCommit": LAST_COMMIT,
        } | lfs
