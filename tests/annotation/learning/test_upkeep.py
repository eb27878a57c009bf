from annotation.jobs.dispatch import cancel
from annotation.learning.examples import gather
from annotation.learning.upkeep import tend_all
from tests.support.images import write_image
from tests.support.project import add


def test_training_starts_by_itself_as_labels_accumulate(tle, owner, tmp_path):
    add(tle, *(write_image(tmp_path / f"{seed}.png", seed) for seed in range(70)))
    items = iter(tle.items.values_list("pk", flat=True))

    def runs_after(label, count):
        owner.label(label, *(next(items) for _ in range(count)))
        tend_all()
        for version in tle.versions.all():
            cancel(version.job)
        return tle.versions.count()

    assert runs_after("Sprite", 20) == 0  # one class teaches nothing
    assert runs_after("No TLE", 5) == 1
    assert runs_after("No TLE", 19) == 1
    assert runs_after("No TLE", 1) == 2
    owner.send("patch", "learning/", {"retrain": False})
    assert runs_after("Halo", 25) == 2


def test_labels_by_rule_only_train(project, storm, admin):
    admin.label("Clear", *admin.items())
    assert {example.label for example in gather(project)} == {"Clear", "None"}
    project.splits.update(split="test")
    assert {example.label for example in gather(project)} == {"Clear"}
