from django.apps import AppConfig


class TleConfig(AppConfig):
    name = "annotation.workflows.tle"

    def ready(self) -> None:
        from annotation.core.workflow import register
        from annotation.workflows.tle.workflow import Tle

        register(Tle())
