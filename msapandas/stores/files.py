"""Changing files so that a crash leaves either the old or the new."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PIECE_BYTES = 2**20


def sync_path(path: Path) -> None:
    """Put a file's contents, and its name, on disk."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    with suppress(OSError):  # Windows can't open a folder, and needs no such step.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A name to write the next version of `path` under. `publish` puts it in place."""
    draft = path.with_name(path.name + ".tmp")
    draft.unlink(missing_ok=True)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def publish(draft: Path, path: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.copymode(path, draft)
    sync_path(draft)
    draft.replace(path)
    sync_path(path)


def is_at(known: os.stat_result, path: Path) -> bool:
    """Whether `path` still names the file that `known` describes."""
    try:
        return os.path.samestat(known, path.stat())
    except FileNotFoundError:
        return False


def changed_by_another(path: Path) -> OSError:
    return OSError(f"another program replaced or changed '{path}' during the run")


def copy_back(file: BinaryIO, path: Path) -> None:
    """Write an open `file` to its `path` again, over nothing but an earlier copy."""
    file.seek(0)
    with suppress(FileNotFoundError), path.open("rb") as other:
        while piece := other.read(PIECE_BYTES):
            if piece != file.read(len(piece)):
                raise changed_by_another(path)
    file.seek(0)
    with draft_of(path) as draft:
        with draft.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        publish(draft, path)
