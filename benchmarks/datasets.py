"""Fictional inputs for the example pipelines, at a multiple of the real files' size."""

import csv
import math
import random
from collections.abc import Callable
from pathlib import Path

import xlsxwriter

from benchmarks.companies import word
from core.geography.states import STATES

_AIR_QUALITY = [
    "State",
    "County",
    "Year",
    "Days with AQI",
    "Good Days",
    "Moderate Days",
    "Unhealthy for Sensitive Groups Days",
    "Unhealthy Days",
    "Very Unhealthy Days",
    "Hazardous Days",
    "Max AQI",
    "90th Percentile AQI",
    "Median AQI",
    "Days CO",
    "Days NO2",
    "Days Ozone",
    "Days PM2.5",
    "Days PM10",
]
_CUSTOMERS = [
    "Title", "FirstName", "MiddleName", "LastName", "Suffix", "CompanyName",
    "EmailAddress", "Phone",
]  # fmt: skip


def _air_quality(folder: Path, scale: int, chance: random.Random) -> str:
    states = [state.name for state in STATES.values()]
    for year in (2020, 2021, 2022):
        with (folder / f"annual_aqi_by_county_{year}.csv").open("w", newline="") as output:
            writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow(_AIR_QUALITY)
            for _ in range(1_000 * scale):
                days = chance.choices(range(366), k=len(_AIR_QUALITY) - 3)
                writer.writerow([chance.choice(states), word(chance), year, *days])
    return f"{3_000 * scale:,} records"


def _customers(folder: Path, scale: int, chance: random.Random) -> str:
    with xlsxwriter.Workbook(folder / "Customers.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, _CUSTOMERS)
        for line in range(1, 850 * scale + 1):
            first, last, firm = (word(chance) for _ in range(3))
            contacts = [f"{first}@{firm}.example".lower(), f"555-{line % 900 + 100}-0100"]
            sheet.write_row(line, 0, ["Ms.", first, "", last, "", f"{firm} Cycles", *contacts])
    return f"{850 * scale:,} records"


def _grid(folder: Path, scale: int, chance: random.Random) -> str:
    def cell() -> str:
        return f"{chance.random():.3f}" if chance.random() < 0.25 else "99999"

    rows = round(360 * math.sqrt(scale))
    lines = (",".join(cell() for _ in range(2 * rows)) for _ in range(rows))
    (folder / "grid.SS.CSV.gz").write_text("\n".join(lines))
    return f"{2 * rows**2:,} cells"


WRITERS: dict[str, Callable[[Path, int, random.Random], str]] = {
    "air_quality": _air_quality,
    "customers": _customers,
    "earth_observations": _grid,
}
"""By the pipeline's name in `examples`. Each fills a folder, and says how much it wrote."""
