"""Endpoints for experiments."""

from pathlib import Path
from typing import Any

from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.endpoints import JobSerializer, ProjectEndpoint
from annotation.experiments import starting
from annotation.experiments.models import Experiment
from annotation.jobs.dispatch import cancel
from inference.studies.catalogue import POLICY, STUDIES


class ExperimentSerializer(serializers.ModelSerializer[Experiment]):
    study = serializers.CharField(source="project.workflow")
    dataset = serializers.CharField(source="dataset.name")
    all_sky = serializers.ListField(child=serializers.CharField())
    job = JobSerializer()
    unmeasured = serializers.DictField(child=serializers.CharField(), help_text="Reasons by cell.")
    report = serializers.SerializerMethodField()
    numbers = serializers.SerializerMethodField()

    class Meta:
        model = Experiment
        fields = [
            *("id", "study", "dataset", "quick", "all_sky", "job"),
            *("measured", "unmeasured", "report", "numbers"),
        ]

    def get_report(self, experiment: Experiment) -> str | None:
        return _address(experiment, "report")

    def get_numbers(self, experiment: Experiment) -> str | None:
        return _address(experiment, "numbers")


def _address(experiment: Experiment, file: str) -> str | None:
    address = f"{experiment.project.api}experiments/{experiment.pk}/{file}/"
    return None if experiment.measured is None else address


class StartExperimentSerializer(serializers.Serializer[Any]):
    study = serializers.ChoiceField(list(STUDIES), required=False, help_text="The project's own.")
    quick = serializers.BooleanField(default=False, help_text="A trial that takes minutes.")
    dataset = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text="A dataset version's name. Else today's labels.",
    )
    all_sky = serializers.CharField(
        required=False, allow_blank=True, help_text="Cameras' names, with commas between them."
    )


class ExperimentEndpoint(ProjectEndpoint):
    to_read = "review"
    queryset = Experiment.objects.select_related("job", "project", "dataset")
    serializer_class = ExperimentSerializer


class Experiments(ExperimentEndpoint, generics.ListAPIView[Experiment]):
    """The project's experiments."""

    @extend_schema(request=StartExperimentSerializer, responses={201: ExperimentSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Run the paper's study in the background, or go on with it on the same version."""
        asked = self.validated(StartExperimentSerializer)
        experiment = starting.start(self.project, **asked, by=self.access.user)
        return Response(ExperimentSerializer(experiment).data, 201)


class OneExperiment(ExperimentEndpoint, generics.RetrieveDestroyAPIView[Experiment]):
    """An experiment, with the state of its job."""


class Cancel(ExperimentEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Stop it. Its finished cells and its last epoch are kept."""
        cancel(self.get_object().job)
        return Response(ExperimentSerializer(self.get_object()).data)


class Resume(ExperimentEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Go on with a stopped one, or try a finished one's unmeasured cells again."""
        starting.resume(self.get_object())
        return Response(ExperimentSerializer(self.get_object()).data)


class Report(ExperimentEndpoint):
    @extend_schema(responses={(200, "text/html"): str})
    def get(self, request: Request, slug: str, pk: int) -> FileResponse:
        """One self-contained page."""
        experiment = self.get_object()
        response = _file(experiment.report_path, f"{experiment.stem}.html", "text/html")
        # The site's own policy forbids the inline style that lets the file stand alone.
        response["Content-Security-Policy"] = f"sandbox; {POLICY}; frame-ancestors 'none'"
        return response


class Numbers(ExperimentEndpoint):
    @extend_schema(responses={(200, "text/csv"): str})
    def get(self, request: Request, slug: str, pk: int) -> FileResponse:
        """Every value in the report's tables and plots."""
        experiment = self.get_object()
        return _file(experiment.numbers_path, f"{experiment.stem}-numbers.csv", "text/csv")


def _file(path: Path, name: str, kind: str) -> FileResponse:
    if not path.exists():
        raise NotFound("This experiment has no report yet.")
    return FileResponse(path.open("rb"), filename=name, content_type=f"{kind}; charset=utf-8")
