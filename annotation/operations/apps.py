from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "annotation.operations"

    def ready(self) -> None:
        from annotation.jobs.dispatch import CHORES
        from annotation.operations.folders import queue_due_looks

        CHORES.append(queue_due_looks)
