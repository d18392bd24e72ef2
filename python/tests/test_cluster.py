"""`map_files` on a real scheduler and two worker processes, which all these tests share."""

import os
import pickle
import signal
import time
import traceback
from functools import partial

import adl
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import serrate

FILE_ROWS = [500, 20, 30, 400, 250]
GROUP_ROWS = 50
# Two row groups.
PIECE_BYTES = 15_000


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    cluster.scale(2)
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        yield client


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    # Workers import this module too, and do not need PyArrow.
    import event_files

    paths = [tmp_path_factory.mktemp("events") / f"{rows}.parquet" for rows in FILE_ROWS]
    for path, rows in zip(paths, FILE_ROWS, strict=True):
        event_files.write(path, rows, seed=rows, group_rows=GROUP_ROWS)
    return paths


@pytest.fixture
def run(device):
    return partial(serrate.map_files, device=device, piece_bytes=PIECE_BYTES)


def analysis(events):
    met = events.MET_pt.cast("float64")
    return {
        "queries": tuple(events.eval(query) for query in adl.QUERIES),
        "weighted": met.histogram(adl.BINS, events.MET_phi),
        "muons": events.Muon_pt,
        # Another order of adding these would give other bits.
        "totals": tuple((met / scale).row_sum()[0] for scale in range(3, 23)),
    }


def bits(result):
    """With no memo, which would tell objects that are shared from those that are equal."""
    return [
        pickle.dumps(part)
        for part in (*result["queries"][:5], *result["queries"][5], *result["queries"][6:])
        + (result["weighted"], result["muons"], result["totals"])
    ]


@pytest.fixture(scope="module")
def expected(files, device):
    return serrate.map_files(analysis, files, device=device, piece_bytes=PIECE_BYTES)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_pieces_add_up_to_the_whole(expected, files, device):
    whole = analysis(serrate.Table.concat(serrate.read(path, device=device) for path in files))
    assert bits(expected)[:-1] == bits(whole)[:-1]
    assert expected["totals"] == pytest.approx(whole["totals"])
    assert expected["queries"][7].values().sum() > 20


def test_two_workers_give_the_same_bits(run, client, files, expected):
    found, processes = run(lambda it: (analysis(it), {os.getpid(): 1}), files, client=client)
    assert bits(found) == bits(expected)
    assert processes.keys() == set(client.run(os.getpid).values())
    assert sum(processes.values()) > 8


def test_the_users_exception_arrives_with_its_traceback(run, client, cluster, files):
    class Unphysical(Exception):
        pass

    def check_the_events(events):
        raise Unphysical("too few muons")

    with pytest.raises(Unphysical, match="(?s)too few muons.*500.parquet") as caught:
        run(check_the_events, files * 4, client=client)
    assert "check_the_events" in [frame.name for frame in traceback.extract_tb(caught.tb)]
    wait_until(lambda: not cluster.scheduler.tasks)


@pytest.mark.parametrize("damaged", [slice(4, 40), slice(-40, -8)], ids=["a page", "the footer"])
def test_a_damaged_file_stops_the_run_with_its_name(run, client, files, tmp_path, damaged):
    contents = bytearray(files[1].read_bytes())
    contents[damaged] = b"\xff" * len(contents[damaged])
    (tmp_path / "bad.parquet").write_bytes(contents)
    for way in (None, client):
        with pytest.raises(ValueError, match="bad.parquet: the file is damaged"):
            run(len, [files[2], tmp_path / "bad.parquet"], client=way)


def test_workers_halve_pieces_and_write_their_own_files(run, client, files, tmp_path, device):
    scale = serrate.array([2.0], "float32", device)

    def doubled(events):
        if len(events) > 60:
            raise MemoryError
        return {"met": events.MET_pt * scale.gather([0] * len(events))}

    written = run(doubled, f"file://{files[0]}", client=client, output=tmp_path)
    assert written == sorted(map(str, tmp_path.iterdir())) and len(written) == 5
    found = serrate.concat(serrate.read(path).met for path in written)
    assert found.tolist() == (2 * serrate.read(files[0]).MET_pt).tolist()


def test_our_objects_cross_in_dasks_own_tasks(client, files):
    events = serrate.read(files[1])
    doubled = client.submit(lambda table: table.Jet_pt * 2, client.scatter(events))
    assert doubled.result().tolist() == (events.Jet_pt * 2).tolist()


def test_memory_stays_flat_with_ten_times_the_files(client, tmp_path):
    megabyte = 2**20
    serrate.write(serrate.table({"x": np.ones(megabyte // 8)}, device="cpu"), tmp_path / "x.arrow")

    def peaks(count):
        """Keeping either the pieces or their results would take a megabyte for each file."""
        here = []
        total, on_workers = serrate.map_files(
            lambda table: (table.x.to_numpy(), psutil.Process().memory_info().rss),
            [tmp_path / "x.arrow"] * count,
            client=client,
            merge=lambda a, b: (a[0] + b[0], max(a[1], b[1])),
            piece_bytes=megabyte,
            device="cpu",
            progress=lambda _: here.append(psutil.Process().memory_info().rss),
        )
        assert (total == count).all()
        return np.array([max(here), on_workers]) / megabyte

    few, many = peaks(32), peaks(320)
    assert many[0] - few[0] < 20 and many[1] - few[1] < 60, (few, many)


def test_a_worker_killed_halfway_changes_nothing(run, client, files, expected, tmp_path):
    halfway, last_words = serrate.read(files[3]).MET_pt[0], tmp_path / "killed"

    def fatal_once(events):
        if events.MET_pt[0] == halfway and not last_words.exists():
            last_words.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return analysis(events)

    workers = client.run(os.getpid).values()
    assert bits(run(fatal_once, files, client=client)) == bits(expected)
    assert int(last_words.read_text()) in workers


def test_one_worker_gives_the_same_bits(run, client, cluster, files, expected):
    cluster.scale(1)
    wait_until(lambda: len(client.nthreads()) == 1)
    assert bits(run(analysis, files, client=client)) == bits(expected)
