"""Sets up a private environment, then starts the app: `python run.py`.

`python run.py test` runs the tests.
Any other arguments go to the `dbe` command: `python run.py counts --by directory`.
"""

import hashlib
import os
import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
ENVIRONMENT = PROJECT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(requirements: str) -> None:
    """Does nothing once these requirements are in."""
    declared = [PROJECT / name for name in ("pyproject.toml", "requirements.txt", requirements)]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in declared)).hexdigest()
    stamp = ENVIRONMENT / f"installed-{digest[:16]}"
    if stamp.exists():
        return
    print("Installing into .venv. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "-r", requirements, "-e", "."]
    if subprocess.call(pip, cwd=PROJECT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an older Python meets first
        sys.exit("DBE Atlas needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("requirements-dev.txt")
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=PROJECT)
    install("requirements.txt")
    if not arguments or arguments[0] in ("--port", "--host"):
        arguments = ["app", *arguments]
    with suppress(KeyboardInterrupt):
        return subprocess.call([str(PYTHON), "-m", "dbe_atlas", *arguments])
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
