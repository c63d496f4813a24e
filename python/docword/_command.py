"""Runs the compiled command, which works whether or not this Python can load extensions."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from ._binaries import command_path

StrPath = str | os.PathLike[str]


class DocwordError(Exception):
    """docword refused the input or an option. The message says why."""


def run(*arguments: StrPath, stdin: Iterable[bytes] = (), environment: Mapping[str, str] | None = None) -> list[str]:
    """Runs the command while `stdin` is produced, and returns its notes."""
    # The notes go to a file, since a full pipe would stop the command while we wait to write.
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [command_path(), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=log,
            env={**os.environ, **(environment or {})},
        )
        try:
            _feed(process, stdin)
            process.wait()
        finally:
            # Where we were stopped, the command must not take the end of its input for the end of the texts.
            process.kill()
            process.communicate()
        log.seek(0)
        notes = log.read().decode(errors="replace")
    if process.returncode:
        _, found, message = f"\n{notes}".partition("\nerror: ")
        message = message.partition("\nUsage:")[0].partition("\nFor more information")[0].strip()
        raise DocwordError(message if found else f"docword ended with status {process.returncode}. {notes}".strip())
    return notes.splitlines()


def _feed(process: subprocess.Popen[bytes], chunks: Iterable[bytes]) -> None:
    assert process.stdin
    for chunk in chunks:
        try:
            process.stdin.write(chunk)
        except OSError:
            # It has stopped reading, and its own message says why.
            break
    with suppress(OSError):
        process.stdin.close()
    process.stdin = None


def as_flags(subcommand: str, options: Mapping[str, object]) -> list[str]:
    """Keyword arguments as a subcommand's options: `min_df=2` is `--min-df=2`."""
    flags = []
    for name, value in options.items():
        flag = "-k" if name == "k" else "--" + name.replace("_", "-")
        if name in ("dry_run", "help"):
            raise TypeError(f"{name} is for the command line alone")
        if isinstance(value, Mapping):
            raise TypeError(f"{name} takes a value or a list of them, not {type(value).__name__}")
        if not isinstance(value, bool):
            values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
            flags += [f"{flag}={one}" for one in values if one is not None]
        elif f"{flag} <" in _help(subcommand):
            flags.append(f"{flag}={'on' if value else 'off'}")
        elif value:
            flags.append(flag)
    return flags


@cache
def _help(subcommand: str) -> str:
    return subprocess.run([command_path(), subcommand, "-h"], capture_output=True, encoding="utf-8").stdout


@contextmanager
def database_file(db: StrPath | None = None) -> Iterator[Path]:
    """The user's database or, with none, a file that lasts as long as the block."""
    if db is not None:
        yield Path(db).absolute()
        return
    with tempfile.TemporaryDirectory(prefix="docword-") as folder:
        yield Path(folder) / "scratch.db"
