"""Freezing and exporting through the API."""

import io
import json
import zipfile

from annotation.datasets.models import Dataset, Export
from tests.support.project import run_job, run_jobs


def freeze(admin, name="v1", *, survey=False, **options):
    dataset = Dataset.objects.get(pk=admin.post("datasets/", {"name": name, **options}, 201)["id"])
    run_jobs() if survey else run_job(dataset.job_id)
    dataset.refresh_from_db()
    return dataset


def card(admin, dataset):
    return admin.get(f"datasets/{dataset.pk}/card/")


def attempt(admin, format, **options):
    started = admin.post("exports/", {"format": format, **options}, 201)
    admin.get(f"exports/{started['id']}/download/", 404)
    run_job(Export.objects.get(pk=started["id"]).job_id)
    return admin.get(f"exports/{started['id']}/")


def export(admin, format, **options):
    done = attempt(admin, format, **options)
    assert done["download"], done["job"]
    return admin.get(done["download"])


def rows(admin, **options):
    return [json.loads(line) for line in export(admin, "jsonl", **options).splitlines()]


def unpacked(admin, format, folder, **options):
    zipfile.ZipFile(io.BytesIO(export(admin, format, **options))).extractall(folder / format)
    return folder / format
