"""Staged PostgreSQL installations, and running programs as the server's user."""

import atexit
import functools
import os
import pwd
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SANITIZED = os.environ.get("JSONL_FLAVOUR") == "sanitize"
EXIT_NO_MICROMAMBA = 69

# Nothing that the caller has set may lead a test to another server.
for variable in [name for name in os.environ if name.startswith("PG")]:
    if variable != "PG_CONFIG":
        del os.environ[variable]

# The server must be able to read what tests write.
os.umask(0o022)


@functools.cache
def server_user():
    """Arguments for subprocess.run: the server refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    try:
        user = pwd.getpwnam("postgres")
    except KeyError:
        user = pwd.getpwnam("nobody")
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


def give_to_server(path):
    if server_user():
        os.chown(path, server_user()["user"], server_user()["group"])


def scratch_folder():
    """A new folder that the server can read, removed when the tests end."""
    folder = Path(tempfile.mkdtemp(prefix="jsonl"))
    folder.chmod(0o755)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def run(*command, check=True, timeout=300, **options):
    """subprocess.run that captures output, as text unless the input is bytes."""
    if not isinstance(options.get("input"), bytes):
        options = {"encoding": "utf-8", "errors": "backslashreplace", **options}
    if options.get("input") is None:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(command, capture_output=True, timeout=timeout, **options)
    if check:
        require_success(done)
    return done


def require_success(done):
    if done.returncode != 0:
        raise AssertionError(
            f"{done.args} exited with {done.returncode}:\n{done.stdout}\n{done.stderr}"
        )


class Installation:
    """A private PostgreSQL that has the extension."""

    def __init__(self, bindir):
        self.bindir = Path(bindir)
        banner = run(self.bindir / "pg_config", "--version").stdout
        self.version = int(banner.split()[1][:2])

    @classmethod
    def stage(cls, *arguments):
        """Runs scripts/stage with these arguments."""
        done = run(ROOT / "scripts/stage", *arguments, check=False, timeout=900)
        if done.returncode == EXIT_NO_MICROMAMBA:
            raise unittest.SkipTest(done.stderr.splitlines()[0])
        require_success(done)
        return cls(done.stdout.strip())

    @classmethod
    @functools.cache
    def default(cls):
        """The version under test."""
        staged = os.environ.get("JSONL_BINDIR")
        return cls(staged) if staged else cls.stage(scratch_folder())

    @classmethod
    @functools.cache
    def of_version(cls, version):
        """Another major version. Skips the test where it cannot be had."""
        if version == cls.default().version:
            return cls.default()
        return cls.stage(scratch_folder(), str(version))
