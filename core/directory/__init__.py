"""The DBE directory: its fields, programs, companies, tables and questions."""

from pathlib import Path

DATA = Path(__file__).parent / "data"
