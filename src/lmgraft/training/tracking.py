"""`--track`: a job's options, curves, figures and report as a run in MLflow."""

import inspect
import os
import re
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from lmgraft.errors import InputError, require, require_extra
from lmgraft.files.manifest import MANIFEST
from lmgraft.training.curves import TRACKER, Curve
from lmgraft.training.launcher import is_follower

P = ParamSpec("P")
R = TypeVar("R")

KEPT_FILES = (MANIFEST, "report.html")
MOST_FIGURES, LONGEST_VALUE = 500, 6000  # of a result; characters of an option, which is MLflow's limit


def track(job: Callable[P, R], uri: str | None) -> Callable[P, R]:
    """A function such as `transfer`, made to log each call to the MLflow store at `uri`. With None, it is as it was."""
    if uri is None or is_follower():
        return job
    require(bool(re.match(r"[\w+]+://", uri)), "--track", uri, "a URI such as sqlite:///mlflow.db or https://HOST")
    for package in ("mlflow", "sqlalchemy", "alembic"):
        require_extra(package, extra="track")

    @wraps(job)
    def tracked(*args: P.args, **kwargs: P.kwargs) -> R:
        given = inspect.signature(job).bind(*args, **kwargs).arguments
        log, status = _Log(uri, job.__name__, given), "FAILED"
        token = TRACKER.set(log.curve)
        try:
            result = job(*args, **kwargs)
            status = "FINISHED"
            log.result(result)
            return result
        except KeyboardInterrupt:
            status = "KILLED"
            raise
        finally:
            TRACKER.reset(token)
            log.end(status)

    return tracked


class _Log:
    """One run. A store that fails at the start is an error; later on it must not cost the user their model."""

    def __init__(self, uri: str, command: str, given: dict[str, Any]) -> None:
        os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
        os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
        # By default, a server that is down holds up each request for minutes.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
        import mlflow

        self.mlflow, self.stages, self.broken = mlflow, Counter[str](), False
        self.waiting: list[Any] = []
        options = dict(_leaves({name: value for name, value in given.items() if name != "progress"}, ""))
        try:
            self.client = mlflow.MlflowClient(uri)
            name = os.environ.get("MLFLOW_EXPERIMENT_NAME", "lmgraft")
            found = self.client.get_experiment_by_name(name)
            experiment = found.experiment_id if found else self.client.create_experiment(name)
            title = Path(given["out"]).name if given.get("out") else command
            self.id = self.client.create_run(experiment, run_name=title, tags={"command": command}).info.run_id
            values = [mlflow.entities.Param(key, str(value)[:LONGEST_VALUE]) for key, value in options.items()]
            self.client.log_batch(self.id, params=values)
        except Exception as error:  # each database's driver has its own
            raise InputError(f"--track cannot use the store ({_cause(error)}); check its URI.") from error

    def curve(self, stage: str) -> Curve:
        self.stages[stage] += 1
        name = stage if self.stages[stage] == 1 else f"{stage} {self.stages[stage]}"

        def add(measure: str, step: int, value: float) -> None:
            self._add(f"{name}/{measure}", value, step)
            if measure == "validation":
                self._send()

        return add

    def result(self, result: Any) -> None:
        figures = [(key, value) for key, value in _leaves(result, "") if isinstance(value, int | float)]
        for key, value in [each for each in figures if "curve." not in each[0]][:MOST_FIGURES]:
            self._add(key, value, 0)
        if out := getattr(result, "out", None):
            for path in filter(Path.is_file, (Path(out, name) for name in KEPT_FILES)):
                with self._tolerated():
                    self.client.log_artifact(self.id, str(path))

    def end(self, status: str) -> None:
        self._send()
        with self._tolerated():
            self.client.set_terminated(self.id, status)

    def _add(self, key: str, value: float, step: int) -> None:
        allowed = re.sub(r"[^\w./-]+", "_", key)[:250]
        self.waiting.append(self.mlflow.entities.Metric(allowed, float(value), round(time.time() * 1000), step))

    def _send(self) -> None:
        waiting, self.waiting = self.waiting, []
        if waiting and not self.broken:
            with self._tolerated():
                self.client.log_batch(self.id, metrics=waiting)

    @contextmanager
    def _tolerated(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self.broken:
                warnings.warn(f"--track failed ({_cause(error)}), so the logged run is incomplete.", stacklevel=1)
            self.broken = True


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """By dotted path. Only lists of records are opened."""
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, list | tuple) and value and all(isinstance(each, dict) for each in value):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{path}.{key}" if path else str(key))
    else:
        yield path, " ".join(map(str, value)) if isinstance(value, list | tuple) else value


def _cause(error: Exception) -> str:
    """Without the password of any URI in it."""
    return re.sub(r"://[^/\s]*@", "://", str(error).strip().partition("\n")[0])[:200]
