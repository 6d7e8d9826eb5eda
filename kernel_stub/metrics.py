"""The metrics of a process's open Spaces, added up, in Prometheus's text format.

A Space keeps only plain numbers. They are read, and prometheus-client is loaded, at a scrape.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from kernel_stub.space import Space

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_LEADER = "planner_leader", "The Spaces that this process holds. A standby holds none."
_BACKUPS = "planner_backup_failing", "The Spaces whose last daily backup failed."

Source = Callable[[], Sequence[Any]]
"""Gives a module's metrics, each with the fields of a `Family` and its `values`."""


class Family(NamedTuple):
    name: str
    about: str
    kind: str
    label: str


Totals = dict[Family, defaultdict[str, float]]


class Counters:
    """A process's counts so far. They keep what a Space counted after it has closed.

    Prometheus would take a sum that fell for a restart, and count all the rest again.
    """

    def __init__(self) -> None:
        self.totals: Totals = {}
        self._last: WeakKeyDictionary[Source, dict[str, Mapping[str, float]]] = WeakKeyDictionary()

    def add(self, source: Source, family: Family, values: Mapping[str, float]) -> None:
        last, total = (
            self._last.setdefault(source, {}),
            self.totals.setdefault(family, defaultdict(float)),
        )
        before = last.get(family.name, {})
        for key, value in values.items():
            total[key] += value - before.get(key, 0)
        last[family.name] = dict(values)


def exposition(spaces: Collection[Space], counters: Counters | None = None) -> bytes:
    """For any number of open Spaces. If they come and go, give the same `counters` each time."""
    from prometheus_client import CollectorRegistry, generate_latest

    counters = counters or Counters()
    failing = sum(space.backup_failure is not None for space in spaces)
    gauges: Totals = {
        Family(*_LEADER, "gauge", ""): defaultdict(float, {"": len(spaces)}),
        Family(*_BACKUPS, "gauge", ""): defaultdict(float, {"": failing}),
    }
    modules = (parts for space in spaces for parts in space.modules.values())
    for source in (source for parts in modules for source in parts.metrics):
        for metric in source():
            family = Family(metric.name, metric.about, metric.kind, metric.label)
            if metric.kind in ("counter", "histogram"):
                counters.add(source, family, metric.values)
                continue
            gauge = gauges.setdefault(family, defaultdict(float))
            for key, value in metric.values.items():
                gauge[key] = max(gauge[key], value) if metric.kind == "max" else gauge[key] + value
    registry = CollectorRegistry()
    registry.register(_Collector(gauges | counters.totals))
    return generate_latest(registry)


class _Collector:
    def __init__(self, totals: Totals) -> None:
        self._totals = totals

    def collect(self) -> Iterator[Any]:
        from prometheus_client import metrics_core as core

        for (name, about, kind, label), values in self._totals.items():
            if kind == "histogram":
                bounds = sorted(values.keys() - {"sum"}, key=float)
                buckets = list(zip(bounds, accumulate(values[b] for b in bounds), strict=True))
                yield core.HistogramMetricFamily(name, about, buckets, values["sum"])
                continue
            make = core.CounterMetricFamily if kind == "counter" else core.GaugeMetricFamily
            family = make(name, about, labels=[label] if label else [])
            for key, value in values.items():
                family.add_metric([key], value)
            yield family
