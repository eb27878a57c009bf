from django.apps import AppConfig


class LightningConfig(AppConfig):
    name = "annotation.workflows.lightning"

    def ready(self) -> None:
        from annotation.core.workflow import register
        from annotation.workflows.lightning.workflow import Lightning

        register(Lightning())
