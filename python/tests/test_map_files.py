"""`map_files` with no client. `test_cluster.py` has what differs on a cluster."""

import threading
import zipfile
from collections import Counter, namedtuple
from functools import partial
from pathlib import Path

import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fsspec.implementations.memory import MemoryFileSystem

import serrate
from serrate._mapping import _progress
from serrate._mapping._job import Job

GROUP_ROWS = 10
GROUP_BYTES = 8 * GROUP_ROWS
FILE_ROWS = [45, 5, 0, 10, 8, 200]
NUMBERS = list(range(sum(FILE_ROWS)))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, start = tmp_path_factory.mktemp("files"), 0
    for name, rows in zip("abcdef", FILE_ROWS, strict=True):
        numbers, start = range(start, start + rows), start + rows
        hits = pa.array([[n] * (n % 3) for n in numbers], pa.list_(pa.int32()))
        table = pa.table({"n": pa.array(numbers, pa.int64()), "hits": hits})
        pq.write_table(table, folder / f"{name}.parquet", row_group_size=GROUP_ROWS)
    return str(folder / "*.parquet")


@pytest.fixture
def run(device):
    return partial(serrate.map_files, device=device, piece_bytes=2 * GROUP_BYTES)


@pytest.fixture
def memory():
    yield fsspec.filesystem("memory")
    MemoryFileSystem.store.clear()


def sizes(table):
    return np.array([len(table)])


def test_large_files_are_cut_and_small_ones_joined(run, files):
    assert run(sizes, files, "n").tolist() == [20, 20, 5, 15, 8, *[20] * 10]
    assert run(sizes, files, "n", piece_bytes=2**20).tolist() == [len(NUMBERS)]
    assert run(sizes, files, "n", piece_bytes=1).max() == GROUP_ROWS
    assert run(sizes, files, ["n", "hits"]).max() < 20


def test_only_the_columns_asked_for_arrive_on_the_device(run, files, device):
    found = run(lambda table: {(*table.names, table.device): 1}, files, "h*")
    assert list(found) == [("hits", device)]


def test_each_kind_of_result_merges(run, files):
    bins, pair = serrate.Bins.uniform(2, 0, 300), namedtuple("Pair", "rows narrow")

    def analysis(table):
        numbers = table.n.to_numpy()
        return {
            "histogram": table.n.histogram(bins),
            "joined": (table.hits, table, numbers),
            "added": pair(len(table), np.uint8(len(table))),
            "counter": Counter((numbers // 200).tolist()),
            "rare": 1.5 if 100 in numbers else None,
        }

    found = run(analysis, files, piece_bytes=1)
    assert found["histogram"].values().tolist() == [150, 118]
    hits, table, numbers = found["joined"]
    assert hits.tolist() == table.hits.tolist() == [[n] * (n % 3) for n in NUMBERS]
    assert numbers.tolist() == NUMBERS and found["rare"] == 1.5
    assert (found["added"].rows, found["added"].narrow) == (268, 268)
    assert found["counter"].most_common() == [(0, 200), (1, 68)]


def test_a_merge_is_given_neighbours_in_order(run, files):
    def numbers(table):
        return table.n.tolist()

    # With 29 pieces for each three, the tree has three levels.
    found = run(numbers, [files] * 3, "n", merge=lambda a, b: a + b, piece_bytes=1)
    assert found == NUMBERS * 3


def test_the_tree_keeps_its_shape(run, files):
    first = sorted(Path(files).parent.iterdir())[1]
    shape = run(lambda _: "x", [first] * 11, "n", merge=lambda a, b: f"({a}{b})", piece_bytes=1)
    assert shape == "((((((((xx)x)x)x)x)x)x)((xx)x))"


@pytest.mark.parametrize(
    ("function", "kind", "message"),
    [
        (lambda table: [1], TypeError, "list have no merge.*pass `merge`"),
        (lambda table: table.n if len(table) == 5 else 1, TypeError, "int and Array"),
        (lambda table: (1,) * len(table), ValueError, "tuples of 5 and of 20"),
    ],
)
def test_results_that_do_not_merge_are_refused(run, files, function, kind, message):
    with pytest.raises(kind, match=message):
        run(function, files, "n")


@pytest.mark.parametrize(
    ("change", "kind", "message"),
    [
        ({"paths": "absent/*.parquet"}, FileNotFoundError, r"absent/\*.parquet"),
        ({"paths": "memory://absent/*"}, FileNotFoundError, "memory://absent"),
        ({"paths": []}, ValueError, "must be a file"),
        ({"paths": "."}, IsADirectoryError, r"\*.parquet"),
        ({"columns": "hitz"}, ValueError, "a.parquet.*hitz.*hits"),
        ({"piece_bytes": 0}, ValueError, "at least 1"),
        ({"merge": max, "output": "out"}, ValueError, "`merge` or `output`"),
        ({"merge": "sum"}, TypeError, "must be a function"),
        ({"function": "*.parquet"}, TypeError, "must be a function"),
        ({"row_groups": (0, 1)}, TypeError, "row_groups"),
        ({"client": "tcp://127.0.0.1:8786"}, TypeError, "distributed.Client"),
    ],
)
def test_bad_arguments(run, files, change, kind, message):
    with pytest.raises(kind, match=message):
        run(**{"function": len, "paths": files} | change)


def test_other_formats_options_and_unlike_files(run, tmp_path):
    (tmp_path / "a[1].jsonl").write_text('{"x": [1, null]}\n{"x": [2]}\n')
    serrate.write([serrate.table({"x": [[n + 0.5]]}) for n in (3, 4)], tmp_path / "b.arrow")
    paths = [tmp_path / "a[1].jsonl", tmp_path / "b.arrow"]
    for piece_bytes, calls in [(1, 3), (2**20, 2)]:
        x, called = run(lambda table: (table.x, 1), paths, "x", nulls=0, piece_bytes=piece_bytes)
        assert (x.tolist(), called) == ([[1, 0], [2], [3.5], [4.5]], calls)


def test_a_stream_that_may_be_cut_stops_the_run(run, tmp_path):
    path, table = tmp_path / "cut.arrows", pa.table({"n": [1, 2]})
    with pa.ipc.new_stream(path, table.schema) as stream:
        stream.write(table)
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(ValueError, match=r"cut\.arrows.*cut short"):
        run(len, path)


def test_files_with_no_rows_still_give_a_result(run, files):
    assert run(lambda table: table.hits, files.replace("*", "c")).shape == (0, None)


def test_the_next_piece_is_read_while_the_function_runs(run, files, monkeypatch):
    started, read, calls = [threading.Event() for _ in range(16)], Job.read, []
    monkeypatch.setattr(Job, "read", lambda job, it: started[it.number].set() or read(job, it))

    def function(table):
        calls.append(table)
        if len(calls) < 15:
            assert started[len(calls)].wait(60) and not started[len(calls) + 1].is_set()
        return len(table)

    assert run(function, files, "n") == len(NUMBERS)


def with_room_for(rows):
    def function(table):
        table["n"] = table.n + 1
        if len(table) > rows:
            raise MemoryError("no room")
        return table

    return function


def test_a_piece_that_does_not_fit_is_halved(run, files):
    assert run(with_room_for(7), files, "n").n.tolist() == [n + 1 for n in NUMBERS]
    with pytest.raises(MemoryError, match="(?s)no room.*a.parquet"):
        run(with_room_for(0), files, "n")


def test_no_two_rows_draw_the_same_random_number(run, files):
    def draws(table, room):
        if len(table) > room:
            raise MemoryError
        return table.eval(lambda row: 0 * row.n + serrate.program.random(7))

    whole, halved = (run(partial(draws, room=room), files, "n").tolist() for room in (99, 7))
    assert whole == halved and len(set(whole)) == len(NUMBERS)
    numbers = serrate.table({"n": [0]}).eval(lambda row: row.n + serrate.program.row_number())
    assert numbers.tolist() == [0]


def test_each_piece_is_written_as_one_file(run, files, tmp_path):
    written = run(with_room_for(15), files, "n", output=tmp_path / "out")
    assert written == sorted(map(str, (tmp_path / "out").iterdir())) and len(written) == 15
    assert pq.read_table(written)["n"].to_pylist() == [n + 1 for n in NUMBERS]
    with pytest.raises(FileExistsError, match="name another folder"):
        run(lambda table: table[:0], files, output=tmp_path / "out")
    assert len(pq.read_table(written)) == len(NUMBERS)
    with pytest.raises(TypeError, match="a table or a dict of arrays, not int"):
        run(len, files, output=tmp_path / "other")


@pytest.mark.parametrize("start", ["", "file://"])
def test_a_piece_that_fails_halfway_leaves_no_file(run, files, tmp_path, start):
    def function(table):
        if len(table) > 10:
            raise MemoryError
        return {"inverse": 1 // (table.n - 35)}

    with pytest.raises(ZeroDivisionError):
        run(function, files, "n", output=f"{start}{tmp_path}")
    assert [path.name for path in tmp_path.iterdir()] == ["part-00000000.parquet"]


def test_urls_are_read_and_written(run, files, tmp_path, memory):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in Path(files).parent.iterdir():
            archive.write(path, path.name)
    zipped = f"zip://*.parquet::file://{tmp_path}/all.zip"
    written = run(lambda table: table, zipped, output="memory://out", piece_bytes=1000)
    assert written[0] == "memory:///out/part-00000000.parquet"
    assert len(memory.ls("out")) == len(written)
    assert run(lambda table: table.n, "memory://out/*.parquet").tolist() == NUMBERS
    with pytest.raises(FileExistsError):
        run(lambda table: table, zipped, output="memory://out")


def test_of_a_remote_file_only_the_columns_asked_for_are_fetched(run, rng, memory, monkeypatch):
    table, fetched = pa.table({name: rng.random(40_000) for name in "abcd"}), []
    with memory.open("wide.parquet", "wb") as file:
        pq.write_table(
            table, file, row_group_size=10_000, data_page_size=1000, use_dictionary=False
        )

    def cat_file(self, path, start, end, cat_file=MemoryFileSystem.cat_file):
        fetched.append(end - start)
        return cat_file(self, path, start, end)

    monkeypatch.setattr(MemoryFileSystem, "cat_file", cat_file)
    found = run(lambda table: table.c, "memory://wide.parquet", "c", piece_bytes=2**20)
    assert found.tolist() == table["c"].to_pylist()
    assert sum(fetched) < 0.3 * memory.size("wide.parquet") and len(fetched) == 4 + 2 * 3


def test_a_failing_store_is_not_taken_for_a_damaged_file(run, files, memory, monkeypatch):
    memory.put_file(files.replace("*", "a"), "a.parquet")

    def refuse(*_, **__):
        raise ConnectionResetError("the store hung up")

    for cat_file, message in [(refuse, "hung up"), (lambda *_, **__: b"PAR1", "got 4 bytes")]:
        monkeypatch.setattr(MemoryFileSystem, "cat_file", cat_file)
        with pytest.raises(OSError, match=f"(?s){message}.*memory:///a.parquet"):
            run(len, "memory://a.parquet")


def test_progress(run, files, capsys, monkeypatch):
    heard = []
    run(len, files, "n", progress=heard.append)
    assert heard == [(8, 5, 6), (15, 6, 6)]
    for quiet_seconds, progress, lines in [(np.inf, True, 0), (0, False, 0), (0, True, 2)]:
        monkeypatch.setattr(_progress, "_QUIET_SECONDS", quiet_seconds)
        run(len, files, "n", progress=progress)
        printed = capsys.readouterr().err.splitlines()
        assert len(printed) == lines
    assert printed[-1].startswith("serrate: 6 of 6 files, 15 pieces, ")
