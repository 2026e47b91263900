"""Contents for the files that tests write."""

import gzip

from .installation import run


def numbered(start, stop):
    """A line for each n in the range."""
    return b"".join(b'{"n":%d}\n' % n for n in range(start, stop))


def totals(start, stop):
    """What count(*) and sum(n) give for those lines."""
    return [(stop - start, sum(range(start, stop)))]


def gz(content, level=6):
    return gzip.compress(content, level, mtime=0)


def zst(content, *flags):
    return run("zstd", "-q", *flags, input=content).stdout
