from django.db import models
from django.utils import timezone


class Job(models.Model):
    """The record of one piece of background work. Celery only wakes a process for it."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Queue(models.TextChoices):
        CPU = "cpu"
        GPU = "gpu"  # whatever runs a model, with or without a GPU

    UNFINISHED = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=200, help_text="The dotted path of the function to call.")
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=3, choices=Queue, default=Queue.CPU)
    urgent = models.BooleanField(default=False, help_text="Someone is waiting: it goes first.")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempt = models.PositiveIntegerField(default=0)
    lost = models.PositiveIntegerField(default=0, help_text="Attempts whose process died.")
    progress = models.FloatField(default=0)
    dismissed = models.BooleanField(default=False, help_text="An admin has seen its failure.")
    error = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    sent = models.DateTimeField(null=True)
    started = models.DateTimeField(null=True)
    heartbeat = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "queue", "-urgent", "id"])]

    @property
    def unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def seconds_left(self) -> float | None:
        if self.state != self.State.RUNNING or self.started is None or self.progress < 0.02:
            return None
        return (timezone.now() - self.started).total_seconds() * (1 / self.progress - 1)


class Worker(models.Model):
    """A `skysift worker`, as it last reported itself."""

    REPORT_SECONDS, SILENT_SECONDS = 5, 30

    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    queues = models.JSONField(default=list)
    processes = models.PositiveIntegerField(help_text="How many jobs it can run at once.")
    busy = models.PositiveIntegerField(default=0, help_text="How many it is running.")
    started = models.DateTimeField()
    seen = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["host", "pid"], name="one_worker")]

    @property
    def alive(self) -> bool:
        return (timezone.now() - self.seen).total_seconds() < self.SILENT_SECONDS
