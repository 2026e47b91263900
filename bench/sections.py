"""The sections, each of which can be picked alone."""

from collections.abc import Callable, Iterator

from cases import copy, core, files, infer, rejects, types, wide
from data import Data
from everyday import everyday
from features import index, loading, mapping, pruning
from remote import s3
from tasks import Case

SECTIONS: dict[str, Callable[[Data], Iterator[Case]]] = {
    section.__name__: section
    for section in (
        *(core, everyday, types, rejects, files, infer, copy, wide),
        *(pruning, mapping, loading, index, s3),
    )
}

# For the geometric mean against the faster peer.
MEAN_GOALS = {"core": 3.0, "everyday": 2.4, "index": 100.0}
