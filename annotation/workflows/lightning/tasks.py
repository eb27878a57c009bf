"""The lightning workflow's jobs."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from annotation.core.assets import OriginalMissing, keep, original_path
from annotation.core.models import Project
from annotation.jobs.runner import JobError, Run
from annotation.workflows.lightning import pictures, samples
from annotation.workflows.lightning.cameras import camera_named
from annotation.workflows.lightning.models import Sample, Video
from annotation.workflows.lightning.videos import add_video
from labeling.files import writing
from labeling.lightning.measures import Measures
from labeling.lightning.screening import judge, measure
from labeling.media.video import VideoError

MEASURING_SHARE = 0.85  # of a screening job's progress; cutting pictures is the rest
DEMO_AUDIT_PERCENT = 20  # with a handful of videos, the usual share would draw nothing


def screen_video(run: Run, remeasure: bool = False) -> None:
    video = Video.objects.filter(job=run.job).select_related("asset", "camera", "project").first()
    if video is None:
        return  # a later job has taken its place
    try:
        measures = _measures(run, video, remeasure)
        screening = judge(measures, video.camera.thresholds_for(measures.method))
        video.audit_percent, video.tagged_start = video.camera.audit_percent, measures.created
        units = samples.plan(video, measures, screening.pulses)
        frames = {sample.frame: sample.kind for unit in units for sample in unit}
        beyond = [frame for frame in video.imported_labels if int(frame) >= measures.frames]
        for frame in beyond:
            del video.imported_labels[frame]
        frames |= {int(frame): Sample.Kind.IMPORTED for frame in video.imported_labels}
        unshown = {frame for frame, kind in frames.items() if kind == Sample.Kind.BACKGROUND}
        for done, _ in enumerate(pictures.cut(video, measures, frames.keys() - unshown, unshown)):
            run.progress(MEASURING_SHARE + (1 - MEASURING_SHARE) * done / len(frames))
    except (VideoError, OriginalMissing) as error:
        raise JobError(str(error)) from error
    refusal = (
        f"the label of frame {beyond[0]} was left out: the last is {measures.frames - 1}"
        if beyond
        else ""
    )
    with run.commit(refusal):
        if Video.objects.filter(pk=video.pk, job=run.job).update(
            verdict=screening.verdict,
            pulses=len(screening.pulses),
            tagged_start=measures.created,
            frames=measures.frames,
            fps=measures.fps,
            width=measures.width,
            height=measures.height,
            warnings=list(measures.warnings),
            method=measures.method,
            measured_with=video.measured_with,
            audit_percent=video.audit_percent,
            fq1=measures.fq1,
            fq2=measures.fq2,
            candidates=[[c.first, c.last, c.score] for c in measures.candidates],
        ):
            samples.apply_imported(video, measures, units)
            samples.reconcile(video, units)


def _measures(run: Run, video: Video, remeasure: bool) -> Measures:
    """The video's stored measures, or new ones. Only these decode the whole file."""
    if remeasure or not video.measures_path.exists():
        video.measured_with = video.camera.options_digest
    if video.measures_path.exists():
        return Measures.load(video.measures_path)
    measures = measure(
        original_path(video.asset),
        video.camera.options,
        lambda share: run.progress(MEASURING_SHARE * share),
    )
    with writing(video.measures_path) as draft:
        measures.save(draft)
    return measures


def simulate_demo(run: Run, project: int) -> None:
    from labeling.simulator.demo import write_demo

    changes = {"audit_percent": DEMO_AUDIT_PERCENT}
    target = camera_named(Project.objects.get(pk=project), "simulator", changes)
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        for path in write_demo(Path(folder), run.progress):
            add_video(target, replace(keep(path, path.name), simulated=True))
