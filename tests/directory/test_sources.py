"""Which source is this file?"""

import pytest

from core.directory.questions import counts, exports
from core.directory.samples import sample_files
from core.intake import Input
from core.problems import NeedsConfirmation, Refusal
from tests.support import act, firm, listing_file, load, stored

DOWNLOAD = "Directory_2026-07-29_999.csv"


def firms(numbers, agency="TXDOT"):
    return [firm(number, agency=agency) for number in numbers]


def sources(warehouse):
    return counts.sources(warehouse).select("Source", "DirectoryState", "Companies").rows()


def test_next_month_s_file_is_recognised_under_any_name_and_keeps_its_recipe(sqlite):
    load(
        sqlite,
        listing_file(
            firms(range(10)),
            "a.csv",
            source="Lone Star",
            state="TX",
            constants={"CertificationType": "HUB"},
        ),
    )
    load(sqlite, listing_file(firms(range(1, 12)), DOWNLOAD))
    assert sources(sqlite) == [("lone-star", "TX", 11)]
    assert counts.programs(sqlite) == ["HUB"]


def test_a_shared_header_lends_its_mapping_and_nothing_else(sqlite):
    load(
        sqlite,
        listing_file(
            firms(range(10)),
            columns={"WorkArea": ["Capability"]},
            constants={"CertificationType": "HUB"},
        ),
    )
    load(sqlite, listing_file(firms(range(10), "ODOT"), DOWNLOAD))
    assert sources(sqlite) == [("odot", None, 10), ("tx-txdot", "TX", 10)]
    lent = (
        exports.listings(sqlite)
        .select("Source", "CertificationType", "WorkArea")
        .unique()
        .sort("Source")
    )
    assert lent.rows() == [("odot", "DBE", "paving"), ("tx-txdot", "HUB", "paving")]


def test_the_same_agency_name_in_another_state_is_another_source(sqlite):
    load(
        sqlite,
        listing_file(firms(range(10), "DOT")),
        listing_file(firms(range(10), "DOT"), "new-mexico.csv"),
    )
    assert sources(sqlite) == [("nm-dot", "NM", 10), ("tx-dot", "TX", 10)]


@pytest.mark.parametrize("agency", ["TXDOT", ""])
def test_other_companies_under_a_taken_name_are_asked_about(sqlite, agency):
    load(sqlite, listing_file(firms(range(10), agency)))
    before = stored(sqlite)
    with pytest.raises(Refusal, match="--source"):
        load(sqlite, listing_file(firms(range(50, 60), agency)), confirmed=True)
    assert stored(sqlite) == before


def test_a_filtered_export_meets_the_guard(sqlite):
    load(sqlite, listing_file(firms(range(20))))
    with pytest.raises(NeedsConfirmation, match="would lose 17 of its 20"):
        load(sqlite, listing_file(firms(range(3)), DOWNLOAD))


def test_a_state_code_that_is_also_a_word_needs_the_data_to_agree(sqlite):
    load(
        sqlite,
        listing_file(firms([2, 5, 6], "A"), "ok_list.csv"),
        listing_file(firms([0, 1], "B"), "in_progress.csv"),
    )
    assert sources(sqlite) == [("b", None, 2), ("ok-a", "OK", 3)]


def test_samples_never_mix_unnoticed_and_leave_no_trace(sqlite):
    load(sqlite, listing_file(firms(range(5)), "sample.csv"))
    before, samples = stored(sqlite), [Input(file) for file in sample_files()]
    with pytest.raises(NeedsConfirmation, match="Fictional sample data and real data"):
        load(sqlite, *samples)
    load(sqlite, *samples, confirmed=True)
    assert counts.sources(sqlite)["DirectoryState"].drop_nulls().n_unique() == 12
    act(sqlite, lambda actions: actions.remove_samples())
    assert stored(sqlite) == before
