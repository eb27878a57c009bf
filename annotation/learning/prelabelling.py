"""The job that keeps a project's proposals, queue order and auto-accepted labels up to date."""

from collections.abc import Iterable, Iterator

from django.db.models import Q, QuerySet

from annotation.core.models import TRUSTED, Item, Prediction, Project, State
from annotation.core.proposals import propose
from annotation.core.workflow import workflow_of
from annotation.jobs.cores import give_way
from annotation.jobs.runner import JobError, Run
from annotation.learning import accepting, ordering
from annotation.learning.examples import pictures_of
from annotation.learning.models import Loop, ModelVersion, feature_cache
from inference.records import Guess, ModelError
from labeling.batches import batches
from labeling.media.encoding import encode

BATCH = 200  # predictions saved together, so that the review page has the first ones early


def prelabel(run: Run, project: int) -> None:
    loop = Loop.objects.get(pk=project)
    if loop.current is None:
        return
    # Lots are drawn first, so that nobody is ever shown a blind item's proposal.
    accepting.draw_lots(loop)
    ids = unpredicted(loop.project, loop.current)
    predictions = _predict(loop.project, loop.current, ids) if ids else iter(())
    done = 0
    for batch in batches(predictions, BATCH):
        run.progress((done := done + len(batch)) / len(ids))
        save_predictions(batch)
    accepting.accept(loop.project, loop.current)
    ordering.reorder(loop)


def unpredicted(project: Project, version: ModelVersion) -> list[int]:
    """Waiting items in the queue's order, and then trusted labels, to find disputes."""
    # An outside model's proposals stay until they are deleted.
    stale = project.items.exclude(prediction__model=version.pk).exclude(prediction__outside__gt="")
    items = workflow_of(project).predictable(stale)
    waiting = items.filter(state=State.WAITING).order_by("-unit__priority", "pk")
    trusted = items.filter(Q(state=State.LABELLED, source__in=TRUSTED) | Q(state=State.FLAGGED))
    return [*_ids(waiting), *_ids(trusted)]


def _ids(items: QuerySet[Item]) -> Iterable[int]:
    return items.values_list("pk", flat=True)


def _predict(project: Project, version: ModelVersion, ids: list[int]) -> Iterator[Prediction]:
    from inference.prediction import Predictor  # most rounds have nothing to predict

    give_way()
    pictures = dict(pictures_of(project, ids))
    readable = {item: picture for item in ids if (picture := pictures[item])}
    try:
        guesses = Predictor(version.folder, feature_cache()).predict(
            readable.values(), explain=True
        )
        for item, guess in zip(readable, guesses, strict=True):
            # An unreadable picture gets an empty prediction, and waits for the next model.
            yield prediction_from(version, item, guess if isinstance(guess, Guess) else None)
    except ModelError as error:
        raise JobError(str(error)) from error
    yield from (prediction_from(version, item, None) for item in ids if item not in readable)


def prediction_from(version: ModelVersion, item: int, guess: Guess | None) -> Prediction:
    prediction = Prediction(item_id=item, model=version.pk)
    if guess:
        prediction.label_id = version.label_ids[guess.label]
        prediction.confidence = guess.scores[guess.label]
        prediction.scores = {
            version.label_ids[name]: round(p, 4) for name, p in guess.scores.items()
        }
        prediction.box = guess.box
        prediction.heat = None if guess.heat is None else encode(guess.heat, "png")
    return prediction


def save_predictions(predictions: list[Prediction]) -> None:
    items = Item.objects.filter(pk__in=[prediction.pk for prediction in predictions])
    blind = set(_ids(items.filter(draw__blind=True)))
    for prediction in predictions:
        prediction.hidden = prediction.pk in blind
    propose(predictions)
