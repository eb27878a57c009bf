"""The job that trains a model, tests it, and decides whether it becomes current."""

import json
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from annotation.jobs.cores import give_way
from annotation.jobs.models import Job
from annotation.jobs.runner import JobError, Run
from annotation.learning.examples import gather
from annotation.learning.loop import last_decision, locked_loop, loop_of, make_current
from annotation.learning.models import ModelVersion, feature_cache
from inference.metrics import Report, evaluate
from inference.prediction import Predictor
from inference.records import Epoch, Example, Guess, ModelError, Picture
from inference.training import train
from labeling.files import writing

TRAINING_SHARE = 0.9  # of the job's progress; testing is the rest
AUTOMATIC_KEPT = 5  # weights of models that nobody asked for


def train_version(run: Run) -> None:
    give_way()
    version = ModelVersion.objects.get(job=run.job)
    examples = _frozen_examples(version)
    held_out = {split: [e for e in examples if e.split == split] for split in ("val", "test")}
    background = version.project.labels.get(background=True).pk

    def progress(share: float, epochs: Sequence[Epoch]) -> None:
        run.progress(TRAINING_SHARE * share)
        if len(epochs) != len(version.epochs):
            version.epochs = [asdict(epoch) for epoch in epochs]
            version.save(update_fields=["epochs"])

    try:
        unread = train(
            version.recipe,
            [example for example in examples if example.split != "test"],
            background={pk: name for name, pk in version.label_ids.items()}[background],
            folder=version.folder,
            cache=feature_cache(),
            progress=progress,
        )
        predictor = Predictor(version.folder, feature_cache())
        report = _score(version, predictor, version, held_out["test"])
        promoted, note = _compare(version, predictor, held_out["val"] or held_out["test"])
    except ModelError as error:
        raise JobError(str(error)) from error
    if unread:
        note += f" {len(unread)} pictures were left out as unreadable ({unread[0][1]})."
    with run.commit():
        version.report, version.note = report and asdict(report), note
        version.save(update_fields=["report", "note"])
        if promoted:
            make_current(ModelVersion.objects.get(pk=version.pk))
        stale = _discard_old(version)
    for old in stale:
        shutil.rmtree(old.folder, ignore_errors=True)


def _frozen_examples(version: ModelVersion) -> list[Example]:
    """Gathered once, so that a run that resumes from a checkpoint sees the same ones."""
    path = version.folder / "examples.json"
    if not (path.exists() and version.epochs):
        version.last_decision = last_decision()
        version.label_ids = dict(version.project.labels.values_list("name", "pk"))
        examples = gather(version.project)
        version.counts = Counter(example.split for example in examples)
        version.save(update_fields=["last_decision", "label_ids", "counts"])
        with writing(path) as draft:
            draft.write_text(json.dumps([asdict(example) for example in examples], default=str))
    return [
        Example(
            Picture(Path(row["picture"]["path"]), row["picture"]["key"]),
            row["label"],
            row["split"],
            tuple(map(tuple, row["boxes"])),
            row["group"],
        )
        for row in json.loads(path.read_text())
    ]


def _score(
    version: ModelVersion, predictor: Predictor, naming: ModelVersion, examples: Sequence[Example]
) -> Report | None:
    """`version` on examples whose classes go by the names in `naming`, older or newer."""
    names = {pk: name for name, pk in naming.label_ids.items()}
    renamed = {name: names.get(pk, name) for name, pk in version.label_ids.items()}
    truth, scores = [], []
    guesses = predictor.predict(example.picture for example in examples)
    for example, guess in zip(examples, guesses, strict=True):
        if isinstance(guess, Guess):
            truth.append(version.recipe.class_of(example.label))
            scores.append({renamed.get(name, name): p for name, p in guess.scores.items()})
    classes = [renamed.get(name, name) for name in predictor.classes]
    return evaluate(classes, truth, scores) if truth else None


def _compare(
    version: ModelVersion, predictor: Predictor, examples: Sequence[Example]
) -> tuple[bool, str]:
    """On the validation labels, so that choosing models does not wear out the test labels."""
    current = loop_of(version.project).current
    if version.recipe.task != "classes":
        return False, "Its classes are not the project's, so it proposes no labels."
    if current is None:
        return True, "It became current as the first model."
    try:
        old = _score(current, Predictor(current.folder, feature_cache()), version, examples)
    except ModelError as error:
        return True, f"It became current, since model {current.pk} cannot be used: {error}"
    new = _score(version, predictor, version, examples)
    if old is None or new is None:
        return True, "It became current, with no held-out labels to compare on."
    promoted = (new.macro_f1 or 0) >= (old.macro_f1 or 0)
    return promoted, (
        f"It {'became' if promoted else 'did not become'} current: macro F1 {new.macro_f1:.3f} "
        f"against model {current.pk}'s {old.macro_f1:.3f}, on {new.count} held-out labels."
    )


def _discard_old(version: ModelVersion) -> list[ModelVersion]:
    automatic = version.project.versions.filter(
        automatic=True, discarded=False, job__state=Job.State.DONE
    )
    current = locked_loop(version.project).current_id
    stale = [old for old in automatic.order_by("-pk")[AUTOMATIC_KEPT:] if old.pk != current]
    ModelVersion.objects.filter(pk__in=[old.pk for old in stale]).update(discarded=True)
    return stale
