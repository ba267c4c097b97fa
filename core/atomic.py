"""Files that are whole or absent, whatever stops the program."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yields a scratch file that takes the place of `path` once it is written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        scratch.touch(mode)
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, data: bytes, mode: int = 0o666) -> None:
    with replacing(path, mode) as scratch:
        scratch.write_bytes(data)
