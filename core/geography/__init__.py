"""States, counties, ZIP codes and their shapes."""

from pathlib import Path

DATA = Path(__file__).parent / "data"
