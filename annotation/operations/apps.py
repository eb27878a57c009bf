from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "annotation.operations"

    def ready(self) -> None:
        from annotation.jobs.dispatch import CHORES
        from annotation.operations.folders import queue_due_looks
        from annotation.operations.tidying import queue_tidying

        CHORES.extend([queue_due_looks, queue_tidying])
