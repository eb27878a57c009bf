from django.apps import AppConfig


class MeteorsConfig(AppConfig):
    name = "tests.support.meteors"

    def ready(self):
        from annotation.core.workflow import register
        from tests.support.meteors.workflow import Meteors

        register(Meteors())
