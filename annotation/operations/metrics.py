"""The site's status in Prometheus's format. Any of the server's processes gives the same."""

from collections.abc import Iterable, Iterator, Sequence

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from annotation.core.contents import status
from annotation.core.models import Project
from annotation.operations.status import site_status

Sample = tuple[Sequence[str], float]


class Site(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        site = site_status()
        feed = ["project", "feed"]
        yield _gauge(
            "workers",
            "Live workers that serve a queue.",
            ["queue"],
            (([queue.name], queue.workers) for queue in site.queues),
        )
        yield _gauge(
            "jobs",
            "Jobs that are queued, running or failed.",
            ["queue", "state"],
            (
                ([queue.name, state], getattr(queue, state))
                for queue in site.queues
                for state in ("queued", "running", "failed")
            ),
        )
        yield _gauge(
            "feed_last_file_timestamp_seconds",
            "When a camera's or station's last file arrived.",
            feed,
            (([f.project, f.name], f.last_file.timestamp()) for f in site.feeds if f.last_file),
        )
        yield _gauge(
            "feed_behind",
            "Its files or scans that wait for a worker.",
            feed,
            (([f.project, f.name], f.behind) for f in site.feeds),
        )
        yield _gauge(
            "feed_lag_seconds",
            "How long the oldest of them has waited.",
            feed,
            (([f.project, f.name], f.lag_seconds) for f in site.feeds),
        )
        yield _gauge(
            "folder_up",
            "Whether the last look at a watch folder went well.",
            ["project", "path"],
            (([f.project, f.path], not f.problem) for f in site.folders),
        )
        yield _gauge(
            "items",
            "A project's items.",
            ["project", "state"],
            (
                ([counts.project, state], getattr(counts, state))
                for counts in map(status, Project.objects.all())
                for state in ("waiting", "labelled", "flagged")
            ),
        )
        yield _gauge("disk_free_bytes", "Free on the home's disk.", [], [([], site.disk.free)])
        yield _gauge("disk_size_bytes", "The size of that disk.", [], [([], site.disk.total)])


def exposition() -> bytes:
    return generate_latest(Site())


def _gauge(name: str, text: str, labels: list[str], samples: Iterable[Sample]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"skysift_{name}", text, labels=labels)
    for values, number in samples:
        family.add_metric(values, number)
    return family
