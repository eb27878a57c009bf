from django.apps import AppConfig


class VisibilityConfig(AppConfig):
    name = "annotation.workflows.visibility"

    def ready(self) -> None:
        from annotation.core.workflow import register
        from annotation.workflows.visibility.workflow import Visibility

        register(Visibility())
