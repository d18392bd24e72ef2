"""Tables, and their files."""

import pickle

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import serrate

COLUMNS = {
    "met": [30.0, 10.0, 170.0],
    "jets.pt": [[20.0, 90.0], [], [50.0]],
    "jets.tag": [[True, False], [], [False]],
}


@pytest.fixture
def events(device):
    return serrate.table(COLUMNS, device=device)


def test_columns(events):
    assert (len(events), events.names, events.to_dict()) == (3, list(COLUMNS), COLUMNS)
    assert events["jets"].names == events["jets.*"].names == ["jets.pt", "jets.tag"]
    assert events[["met"]].met.address == events["met"].address
    events["ht"] = events["jets.pt"].row_sum()
    del events["met"]
    assert "met" not in events and events.ht.tolist() == [110, 0, 50]
    with pytest.raises(KeyError, match="nearest.*jets.pt"):
        events["jet.pt"]
    with pytest.raises(AttributeError, match="no column"):
        _ = events.met
    with pytest.raises(ValueError, match='column "short": expected 3 rows, found 1'):
        events["short"] = [1]


def test_rows(events):
    def picked(*rows):
        return {name: [column[row] for row in rows] for name, column in COLUMNS.items()}

    assert events[1:].to_dict() == picked(1, 2)
    assert events[events.met > 20].to_dict() == picked(0, 2)
    assert events[[-1, 0]].to_dict() == events[::-2].to_dict() == picked(2, 0)
    assert serrate.Table.concat([events[2:], events[:1]]).to_dict() == picked(2, 0)
    assert events[-1]["met"] == 170 and events[0]["jets.pt"].tolist() == [20, 90]
    assert pickle.loads(pickle.dumps(events)).to_dict() == COLUMNS


def test_selections(events):
    pt = events["jets.pt"]
    for selection, tags in [
        (serrate.Selection.filter(pt > 40), [[False], [], [False]]),
        (serrate.Selection.sort(pt, descending=True), [[False, True], [], [False]]),
        (serrate.Selection.take(pt.offsets, [[0, 0], [], []]), [[True, True], [], []]),
    ]:
        assert events.select_within("jets", selection)["jets.tag"].tolist() == tags
        assert selection.apply(events["jets.tag"]).tolist() == tags


def test_repr(events, device):
    assert repr(events).splitlines() == [
        f"A table of 3 rows on {device}",
        "met       float64    [30.0, 10.0, 170.0]",
        "jets.pt   [float64]  [[20.0, 90.0], [], [50.0]]",
        "jets.tag  [bool]     [[True, False], [], [False]]",
    ]


@pytest.mark.parametrize("name", ["events.parquet", "events.arrow"])
def test_files_round_trip(name, events, device, tmp_path):
    serrate.write((events[row : row + 1] for row in range(3)), tmp_path / name)
    assert serrate.read(tmp_path / name, device=device).to_dict() == COLUMNS
    assert serrate.read(tmp_path / name, "jets", device=device).names == ["jets.pt", "jets.tag"]
    assert serrate.outline(tmp_path / name).columns == list(COLUMNS)


def test_batches_and_row_groups(device, tmp_path):
    path = tmp_path / "numbers.parquet"
    pq.write_table(pa.table({"n": np.arange(9)}), path, row_group_size=3)
    batches = list(serrate.read_batches(path, device=device, batch_bytes=1))
    assert len(batches) > 1 and serrate.Table.concat(batches).n.tolist() == list(range(9))
    assert serrate.read(path, device=device, row_groups=(1, 2)).n.tolist() == [3, 4, 5]


def test_a_failed_write_keeps_the_earlier_file(events, device, tmp_path):
    def failing():
        yield events[:1]
        raise KeyError("the user's own")

    path = tmp_path / "events.parquet"
    serrate.write(events, path)
    with pytest.raises(KeyError, match="the user's own"):
        serrate.write(failing(), path)
    assert serrate.read(path, device=device).to_dict() == COLUMNS
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("text", "advice", "options", "rows"),
    [
        ("1,,3\n", "nulls='drop'", {"nulls": "drop"}, [[1, 3]]),
        ("1,5 2\n", "decimal='comma'", {"decimal": "comma"}, [[1.5, 2]]),
        ("0,1,2\n5,6,7\n", "skip_lines=1", {"skip_lines": 1}, [[5, 6, 7]]),
        (f"{2**70}\n", "dtype='float64'", {"dtype": "float64"}, [[2.0**70]]),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_advice_names_keywords_that_work(text, advice, options, rows, device, tmp_path):
    path = tmp_path / "--nulls.csv"
    path.write_text(text)
    with pytest.raises(ValueError, match=advice) as raised:
        serrate.read(path, device=device)
    assert str(raised.value).startswith(str(path)) and str(raised.value).count("--n") == 1
    assert serrate.read(path, device=device, **options)["values"].tolist() == rows


def test_json_gives_its_single_numbers_too(device, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": 7, "hits": [1, 2], "ok": true}\n')
    with pytest.warns(UserWarning, match="left out.*: ok"):
        found = serrate.read(tmp_path / "a.jsonl", device=device)
    assert found.to_dict() == {"id": [7], "hits": [[1, 2]]}


def test_notes_are_warnings_and_errors_are_pythons(device, tmp_path):
    (tmp_path / "rain.csv").write_text("a,b\n1,2\n")
    with pytest.warns(UserWarning, match="header"):
        assert serrate.read(tmp_path / "rain.csv", device=device).to_dict() == {"values": [[1, 2]]}
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        serrate.read(tmp_path / "absent.csv", device=device)
