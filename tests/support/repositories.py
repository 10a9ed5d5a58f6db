"""Small git repositories, and a loopback server for them."""

import functools
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from audit.core.sources.targets import parse_target

IDENTITY = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def git(place, *arguments, given=None):
    done = subprocess.run(
        ["git", "-C", str(place), *arguments],
        env=os.environ | IDENTITY,
        input=given,
        capture_output=True,
        check=True,
        text=True,
    )
    return done.stdout.strip()


def write(place, files):
    for path, content in files.items():
        (place / path).parent.mkdir(parents=True, exist_ok=True)
        (place / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return place


def commit(place, files):
    """Add the files to the repository at `place`, making it if need be. Return the commit's id."""
    write(place, files)
    git(place, "init", "-q", "-b", "main")
    git(place, "add", "-A")
    git(place, "commit", "-q", "-m", "files")
    git(place, "update-server-info")
    return git(place, "rev-parse", "HEAD")


def blob_file(place, path):
    blob = git(place, "rev-parse", f"HEAD:{path}")
    return place / ".git" / "objects" / blob[:2] / blob[2:]


@contextmanager
def served(place, smart=False):
    """Serve a repository over git's plain or smart HTTP protocol. Gives its URL and the paths asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

        def do_GET(self):
            return self.do_POST() if smart else super().do_GET()

        def do_POST(self):
            path, _, query = self.path.partition("?")
            request = {
                "GIT_PROJECT_ROOT": str(place.parent),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            done = subprocess.run(
                ["git", "http-backend"], env=os.environ | request, input=body, capture_output=True
            )
            self.send_response(200)
            self.flush_headers()
            self.wfile.write(done.stdout)

    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=place.parent))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}/{place.name}/.git", asked
    finally:
        server.shutdown()
        server.server_close()


def open_target(text, offline=False):
    return parse_target(text).open(offline)
