import socket

import pytest

from groundway.batch import cluster
from groundway.batch.runner import Workers, run_batch
from groundway.core.errors import InputError, ServiceError

from helpers.batch import Square, dask_cluster, offline_setting


def test_a_cluster_passes_on_errors_stays_offline_and_reports_its_losses(tmp_path, monkeypatch):
    with dask_cluster(tmp_path, worker_count=1) as dask:
        workers = Workers(scheduler=dask.address)
        assert list(run_batch(offline_setting, [0], workers=workers)) == ["1"]
        with monkeypatch.context() as patch:
            patch.delenv("GROUNDWAY_OFFLINE")
            assert not next(run_batch(offline_setting, [0], workers=workers))
            patch.setenv("GROUNDWAY_OFFLINE", "false")  # the worker's own setting stands
            assert not next(run_batch(offline_setting, [0], workers=workers))

        with pytest.raises(InputError, match="3 is refused"):
            list(run_batch(Square(tmp_path / "log", refuses=3), range(9), workers=workers))

        monkeypatch.setattr(cluster, "POLL_S", 0.2)
        with monkeypatch.context() as patch:
            patch.setattr(cluster, "NO_WORKERS_TIMEOUT_S", 0.5)
            with pytest.raises(ServiceError, match="has had no workers"):
                list(run_batch(Square(tmp_path / "log", dies_at=3), range(9), workers=workers))

        def items():
            yield 1
            dask.scheduler.kill()

        monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 2)
        with pytest.raises(ServiceError, match="Lost the Dask scheduler"):
            list(run_batch(abs, items(), workers=workers))


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ServiceError, match="Can't reach a Dask scheduler"):
            list(run_batch(abs, [1], workers=Workers(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")))
