"""A whole workflow from outside the package: one item for each picture."""

from pathlib import Path

from annotation.core.assets import examine, original_path, pictures_address, register_assets
from annotation.core.decisions import add_items, decide
from annotation.core.models import Decision, Item, State
from annotation.core.workflow import ItemPicture, Outcome, Workflow


class Meteors(Workflow):
    name = "meteors"
    title = "Meteors"
    classes = {"Meteor": "A streak.", "Nothing": "Anything else."}
    background = "Nothing"
    export_columns = ("bytes",)

    def import_files(self, project, files, prepared, progress):
        for found in files:
            (asset,) = register_assets(project, [examine(Path(found.path))]).values()
            if asset.items.exists():
                yield Outcome(found.path, "duplicate")
                continue
            unit = project.units.create()
            (item,) = add_items([Item(project=project, unit=unit, asset=asset, group=asset.sha256)])
            decide([Decision(item=item, state=State.WAITING)])
            yield Outcome(found.path, "added")

    def show(self, project, item_ids):
        return {
            item.pk: {
                "file": item.asset.name,
                "picture": f"{pictures_address(project, item.asset)}picture.jpg",
                "thumbnail": f"{pictures_address(project, item.asset)}thumbnail.jpg",
            }
            for item in Item.objects.filter(pk__in=item_ids).select_related("asset")
        }

    def export(self, items):
        return items.order_by("pk").values_list("asset__size")

    def pictures(self, items):
        for item in items.order_by("pk").select_related("asset"):
            path = original_path(item.asset)
            yield ItemPicture(item.pk, item.asset.sha256, path, path.suffix)
