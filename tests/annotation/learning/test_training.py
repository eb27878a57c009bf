from annotation.jobs.models import Job
from tests.support.images import write_image
from tests.support.project import add, run_jobs


def train(owner, **options):
    started = owner.post("models/", options, 201)
    run_jobs()
    return owner.get(f"models/{started['id']}/")


def add_examples(tle, folder):
    for seed in range(40):
        label, shape = [("Sprite", "bars"), ("No TLE", None)][seed % 2]
        write_image(folder / label / f"{seed}.png", seed, shape)
    add(tle, folder)


def test_a_later_model_replaces_the_current_one_only_if_it_is_no_worse(tle, owner, tmp_path):
    assert "Label more" in train(owner)["job"]["error"]
    add_examples(tle, tmp_path)
    first = train(owner, epochs=4)
    assert (len(first["epochs"]), first["report"]["count"]) == (4, 6)

    owner.send("patch", "labels/0/", {"name": "Red sprite"})
    worse = train(owner, recipe="tle-paper", backbone="squeezenet", optimiser="sgd", epochs=1)
    assert "did not become current" in worse["note"]
    assert owner.get("learning/")["current"] == first["id"]
    owner.post(f"models/{worse['id']}/use/")
    assert owner.get("learning/")["current"] == worse["id"]
    owner.post("models/", {"recipe": "lightning-paper"}, 400)


def test_a_resumed_run_is_compared_with_a_model_that_knows_newer_classes(tle, owner, tmp_path):
    add_examples(tle, tmp_path)
    first = train(owner, epochs=1)["id"]
    Job.objects.filter(version=first).update(state="cancelled")  # just after its last epoch
    owner.post("labels/", {"name": "Ghost"}, 201)
    newer = train(owner, epochs=1)["id"]
    owner.post(f"models/{newer}/use/")
    owner.post(f"models/{first}/resume/")
    run_jobs()
    assert f"against model {newer}'s" in owner.get(f"models/{first}/")["note"]
