"""Which samples a video should have, and bringing its rows into line with that."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction

from annotation.core.access import Access
from annotation.core.actions import Press, perform
from annotation.core.decisions import add_items, decide, lock_units
from annotation.core.models import TRUSTED, Decision, Item, Label, Source, State, Unit
from annotation.workflows.lightning import audit, pictures, traces
from annotation.workflows.lightning.classes import NOTHING
from annotation.workflows.lightning.models import Sample, Video
from labeling.lightning.measures import Measures, Pulse
from labeling.lightning.samples import none_frames
from labeling.lightning.screening import flashes

Kind = Sample.Kind

AFTERGLOW_SECONDS = 1.0  # around a flash that a person added, no rule may say None


def plan(video: Video, measures: Measures, pulses: Sequence[Pulse]) -> list[list[Sample]]:
    """Unsaved samples, in the units that people take them in: the strokes of one flash."""
    seed = video.asset.sha256
    units = [
        [_from_pulse(video, measures, stroke, Kind.PULSE) for stroke in flash]
        for flash in flashes(pulses, measures)
    ]
    taken = list(pulses)
    for moment, chance in audit.draw(measures, video.audit_percent, seed):
        if not any(moment.first <= other.last and other.first <= moment.last for other in taken):
            taken.append(moment)
            units.append([_from_pulse(video, measures, moment, Kind.AUDIT, chance)])
    units += [
        [_at(video, measures, frame, Kind.BACKGROUND)] for frame in none_frames(measures, seed)
    ]
    return sorted(units, key=lambda unit: unit[0].frame)


def reconcile(video: Video, units: list[list[Sample]]) -> None:
    """Add what is planned and withdraw what no longer is. A person's decision always stays."""
    if not (video.verdict or video.imported_labels):
        _add_first(video, units)
        return
    lock_units(video.asset.items.values_list("pk", flat=True))
    existing = {sample.frame: sample for sample in video.samples.select_related("item")}
    personal = [sample for sample in existing.values() if sample.item.source in TRUSTED]
    nothing = video.project.labels.get(name=NOTHING)
    decisions = []
    for samples in units:
        known = [existing[s.frame] for s in samples if s.frame in existing]
        unit = known[0].item.unit if known else None
        for sample in samples:
            if _covered(sample, personal):
                continue
            old = existing.pop(sample.frame, None)
            if old and old.item.source in TRUSTED:
                if old.kind == sample.kind == Kind.AUDIT:
                    Sample.objects.filter(pk=old.pk).update(chance=sample.chance)
                continue
            unit = unit or Unit.objects.create(project=video.project)
            item = sample.item = old.item if old else _new_item(video, unit, sample)
            sample.save(force_insert=old is None)
            if (
                old is None
                or item.state == State.WITHDRAWN
                or _is_background(old) != _is_background(sample)
            ):
                decisions.append(_proposal(sample, nothing))
    pulses = [sample for unit in units for sample in unit if sample.found]
    for sample in personal:
        if sample.found != any(pulse.first <= sample.frame <= pulse.last for pulse in pulses):
            Sample.objects.filter(pk=sample.pk).update(found=not sample.found)
    dropped = existing.values()
    Sample.objects.filter(pk__in=[sample.pk for sample in dropped]).update(chance=None)
    decide(
        decisions
        + _withdrawals(
            [s for s in dropped if s.kind != Kind.ADDED and s.item.source not in TRUSTED]
        )
    )


def _add_first(video: Video, units: list[list[Sample]]) -> None:
    """For a video with no sample yet: a few queries, however many it gets."""
    rows = Unit.objects.bulk_create(Unit(project=video.project) for _ in units)
    placed = [(row, sample) for row, unit in zip(rows, units, strict=True) for sample in unit]
    items = add_items(_item(video, row, sample, video.asset.sha256) for row, sample in placed)
    for (_, sample), item in zip(placed, items, strict=True):
        sample.item = item
    samples = Sample.objects.bulk_create(sample for _, sample in placed)
    nothing = video.project.labels.get(name=NOTHING)
    decide([_proposal(sample, nothing) for sample in samples])


def _proposal(sample: Sample, nothing: Label) -> Decision:
    if _is_background(sample):
        return Decision(item=sample.item, state=State.LABELLED, label=nothing, source=Source.RULE)
    return Decision(item=sample.item, state=State.WAITING)


def apply_imported(video: Video, measures: Measures, units: list[list[Sample]]) -> None:
    """Give the frames that a labels table named their samples and labels."""
    if not video.imported_labels:
        return
    planned = {s.frame: s for unit in units for s in unit if s.kind == Kind.PULSE}
    existing = {sample.frame: sample for sample in video.samples.select_related("item")}
    decisions = []
    for number, label in video.imported_labels.items():
        if (sample := existing.get(frame := int(number))) is None:
            sample = planned.get(frame) or _at(video, measures, frame, Kind.IMPORTED)
            sample.item = _new_item(video, Unit.objects.create(project=video.project), sample)
            sample.save()
        if (sample.item.source, sample.item.label_id) != (Source.IMPORT, label):
            decisions.append(
                Decision(
                    item=sample.item, state=State.LABELLED, label_id=label, source=Source.IMPORT
                )
            )
    decide(decisions)


def _is_background(sample: Sample) -> bool:
    return sample.kind == Kind.BACKGROUND


def _covered(sample: Sample, personal: list[Sample]) -> bool:
    """Whether a person has already decided this moment, under another frame number."""
    if any(other.frame == sample.frame for other in personal):
        return False
    if sample.kind == Kind.BACKGROUND:
        return any(_in_afterglow(sample, other) for other in personal)
    return any(sample.first <= other.frame <= sample.last for other in personal)


def _in_afterglow(sample: Sample, flash: Sample) -> bool:
    return flash.kind == Kind.ADDED and abs(sample.seconds - flash.seconds) < AFTERGLOW_SECONDS


def _withdrawals(samples: list[Sample]) -> list[Decision]:
    return [
        Decision(item=sample.item, state=State.WITHDRAWN)
        for sample in samples
        if sample.item.state != State.WITHDRAWN
    ]


def add_flash(access: Access, video: Video, frame: int, press: Press) -> Sample:
    """Label a frame, making its sample unless it has one or lies within a pulse."""
    measures = Measures.load(video.measures_path)
    list(pictures.cut(video, measures, {frame}, set()))
    with transaction.atomic():
        Video.objects.select_for_update().get(pk=video.pk)
        inside = video.samples.filter(found=True, first__lte=frame, last__gte=frame)
        sample = video.samples.filter(frame=frame).first()
        sample = sample or inside.exclude(item__state=State.WITHDRAWN).first()
        if sample is None:
            sample = _at(video, measures, frame, Kind.ADDED)
            sample.item = _new_item(video, Unit.objects.create(project=video.project), sample)
            sample.save()
            decide(_withdrawals([sample]))  # what an undo falls back to
        elif _is_background(sample):
            sample.kind = Kind.ADDED
            sample.save(update_fields=["kind"])
        perform(access, replace(press, items=[sample.pk], seen=True))
        backgrounds = video.samples.filter(kind=Kind.BACKGROUND).select_related("item")
        decide(_withdrawals([other for other in backgrounds if _in_afterglow(other, sample)]))
    return Sample.objects.get(pk=sample.pk)


def _new_item(video: Video, unit: Unit, sample: Sample) -> Item:
    asset = video.asset
    # A file that was completed after its import has a new hash, but is still one group.
    group = asset.items.values_list("group", flat=True).first() or asset.sha256
    return add_items([_item(video, unit, sample, group)])[0]


def _item(video: Video, unit: Unit, sample: Sample, group: str) -> Item:
    item = Item(project=video.project, unit=unit, asset=video.asset, group=group)
    item.camera, item.taken = video.camera.name, video.time_of(sample.seconds)
    return item


def _from_pulse(
    video: Video, measures: Measures, pulse: Pulse, kind: str, chance: float | None = None
) -> Sample:
    sample = _at(video, measures, pulse.frame, kind, (pulse.first, pulse.last))
    sample.score, sample.box, sample.chance = pulse.score, list(pulse.box), chance
    return sample


def _at(
    video: Video, measures: Measures, frame: int, kind: str, span: tuple[int, int] | None = None
) -> Sample:
    first, last = span or (frame, frame)
    return Sample(
        video=video,
        kind=kind,
        found=kind == Kind.PULSE,
        frame=frame,
        first=first,
        last=last,
        seconds=float(measures.times[frame]),
        trace=traces.around(measures, frame, first, last),
    )
