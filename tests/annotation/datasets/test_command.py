import hashlib

from tests.support.images import write_image


def test_versions_are_frozen_compared_and_exported_without_a_worker(site, tmp_path):
    for seed, name in enumerate(["Sprite", "Sprite", "Halo", "Elve"]):
        write_image(tmp_path / "in" / name / f"{seed}.png", seed, "bars")
    site.run("import", "tle", "in", "--project", "sky")
    site.run("dataset", "freeze", "sky", "all", "--no-wait")
    chosen = "--filter", "label=Sprite", "--filter", "label=Halo", "--balance", "class"
    (even,) = site.rows("dataset", "freeze", "sky", "even", *chosen)
    assert (even["items"], even["straddling"]) == (2, 0)
    changes = site.rows("dataset", "compare", "sky", "all", "even")
    assert [(one["kind"], one["count"]) for one in changes] == [
        ("removed", 1),
        ("removed", 1),
        ("unchanged", 2),
    ]
    site.run("export", "sky", "--dataset", "even", "--format", "jsonl", "--output", "even.jsonl")
    assert hashlib.sha256((tmp_path / "even.jsonl").read_bytes()).hexdigest() == even["checksum"]
