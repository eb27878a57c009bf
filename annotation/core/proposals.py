"""The one place where predictions are written, and copied to their items for the filters."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery

from annotation.core.among import Ids
from annotation.core.decisions import lock_units
from annotation.core.models import Item, Prediction
from labeling.batches import batches

FIELDS = ("model", "outside", "label", "confidence", "scores", "box", "heat", "hidden")


@transaction.atomic
def propose(predictions: Sequence[Prediction]) -> None:
    """Each takes the place of any that its item has."""
    ids = [prediction.item_id for prediction in predictions]
    lock_units(ids)
    Prediction.objects.bulk_create(
        predictions, update_conflicts=True, unique_fields=["item"], update_fields=FIELDS
    )
    _copy(ids)


def set_hidden(predictions: QuerySet[Prediction], hidden: bool) -> None:
    for ids in batches(list(predictions.values_list("pk", flat=True))):
        with transaction.atomic():
            lock_units(ids)
            Prediction.objects.filter(pk__in=ids).update(hidden=hidden)
            _copy(ids)


def remove(predictions: QuerySet[Prediction]) -> None:
    for ids in batches(list(predictions.values_list("pk", flat=True))):
        with transaction.atomic():
            lock_units(ids)
            Prediction.objects.filter(pk__in=ids).delete()
            _copy(ids)


def _copy(ids: Sequence[int]) -> None:
    shown = Prediction.objects.filter(item=OuterRef("pk"), hidden=False)
    Item.objects.filter(pk__among=Ids(ids)).update(
        proposed=Subquery(shown.values("label")), confidence=Subquery(shown.values("confidence"))
    )
