from django.apps import AppConfig


class LearningConfig(AppConfig):
    name = "annotation.learning"

    def ready(self) -> None:
        from annotation.jobs.dispatch import CHORES
        from annotation.learning.upkeep import tend_all

        CHORES.append(tend_all)
