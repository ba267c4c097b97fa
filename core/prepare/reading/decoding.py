"""Text in any encoding that agencies use, as UTF-8 in which LF ends every line."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress

import charset_normalizer

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
"""The last takes the five bytes that Windows-1252 leaves undefined."""
_SAMPLE_BYTES = 100_000
_BLOCK_BYTES = 32_000
_LONE_CR = re.compile(rb"\r(?!\n)")
_BYTE_OF = {chr(byte): byte for byte in range(0x80, 0x100)} | {
    bytes([byte]).decode("cp1252", "ignore") or chr(byte): byte for byte in range(0x80, 0xA0)
}
_TRAILER = f"[{''.join(character for character, byte in _BYTE_OF.items() if byte < 0xC0)}]"
_GARBLED = re.compile(rf"[Â-Å]{_TRAILER}|[á-èê-ï]{_TRAILER}{{2}}|ð{_TRAILER}{{3}}|[\x80-\x9f]")
"""Not after é, which may well stand before two marks, as in `“Café”—`."""


def as_utf8(data: bytes) -> bytes:
    """Only lines beyond ASCII are decoded: as one string, a file takes five times its size."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = _transcoded(data)
    if b"\r\r\n" in data[:_SAMPLE_BYTES]:
        data = data.replace(b"\r\r\n", b"\n")  # It was twice given Windows line ends.
    data = _LONE_CR.sub(b"\n", data).replace(b"\r", b"")
    text, special = memoryview(data), list(_lines_beyond_ascii(data))
    transcoded = _transcoded(b"".join(text[line] for line in special)).splitlines(keepends=True)
    pieces: list[bytes | memoryview] = []
    done = 0
    for line, meant in zip(special, [*transcoded, b""], strict=False):
        pieces += text[done : line.start], meant
        done = line.stop
    return b"".join([*pieces, text[done:]])


def _lines_beyond_ascii(data: bytes) -> Iterator[slice]:
    stream = io.BytesIO(data)
    while block := stream.read(_BLOCK_BYTES) + stream.readline():
        start = stream.tell() - len(block)
        for line in () if block.isascii() else io.BytesIO(block):
            if not line.isascii():
                yield slice(start, start + len(line))
            start += len(line)


def _transcoded(data: bytes) -> bytes:
    # A one-byte sample stops the library from rating valid UTF-8 below its mojibake.
    found = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=10,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )
    return _GARBLED.sub(_meant, str(found.best())).removeprefix("\ufeff").encode()


def _meant(garbled: re.Match[str]) -> str:
    """`PeÃ±a` is UTF-8 read as Windows-1252: by an earlier program, or for one stray byte."""
    written = bytes(_BYTE_OF[character] for character in garbled[0])
    with suppress(UnicodeDecodeError):
        return written.decode("cp1252" if len(written) == 1 else "utf-8")
    return garbled[0]
