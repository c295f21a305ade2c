"""A whole `causal` request through birdy on the Ticino files, which HAWK_TEST_DATA must name."""

from tempfile import TemporaryDirectory

import pandas as pd
import requests
from birdy import WPSClient
from tigramite.independence_tests.parcorr import ParCorr

import hawk
from benchmarks import stock
from benchmarks.measuring import (
    cores,
    jobs_of,
    peak_memory,
    print_table,
    seconds,
    shared_data,
    timed,
)
from benchmarks.stages import sampled
from tests.live import Server

LAGS = ("pcmci_max_lag", "tefs_max_lag_features", "tefs_max_lag_target")


def through_birdy(request, count):
    """Seconds until every output is downloaded, and the job's megabytes, on `count` cores."""
    with cores(count), TemporaryDirectory() as folder, Server(folder) as server:
        client = WPSClient(server.url, processes="causal")

        def ask():
            return [requests.get(url).content for url in client.causal(**request).get()]

        with peak_memory(lambda: jobs_of(server)) as peak:
            ask()
        return timed(ask, 3)[1], peak()


def share_of_outputs(request):
    with cores(1), TemporaryDirectory() as folder:
        hawk.causal(**request).save(folder)
        with sampled() as spent:
            hawk.causal(**request).save(folder)
    return (spent["Drawing"] + spent["Writing"]) / spent.total()


def compared(folder, lag):
    files = {f"dataset_{part}": folder / f"Ticino_{part}.csv" for part in ("train", "test")}
    request = files | dict.fromkeys(LAGS, str(lag))
    with cores(1):
        slow = timed(lambda: stock.causal_grid(*map(pd.read_csv, files.values()), ParCorr(), lag))[
            1
        ]
    (alone, peak), (both, _) = through_birdy(request, 1), through_birdy(request, 2)
    times = (f"{seconds(fast)}, {slow / fast:.1f}×" for fast in (alone, both))
    return lag, seconds(slow), *times, f"{share_of_outputs(request):.0%}", f"{peak} MB"


def main():
    if not (data := shared_data()):
        print("Skipped: HAWK_TEST_DATA is not set.\n")
        return
    print_table(
        ["All lags", "Stock", "Hawk, one core", "Two cores", "Drawing and writing", "Job's peak"],
        (compared(data / "po", lag) for lag in (1, 3)),
    )


if __name__ == "__main__":
    main()
