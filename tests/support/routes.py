"""Every address of a project, with the least role that may use it."""

from uuid import uuid4

from annotation.core.models import Prediction
from annotation.core.uploads import begin
from annotation.jobs.models import Job
from annotation.learning.loop import start_training
from tests.support.images import write_image
from tests.support.project import Member, add, run_jobs

API = "/api/v1/projects/sky/"
TLE = "/api/v1/projects/tle/"
FOG = "/api/v1/projects/fog/"
# In a visibility project, observers and annotators change places.
ROUTES = [
    ("get", "/projects/sky/", "observer"),
    ("get", "/projects/sky/videos/{video}/", "observer"),
    ("get", "/projects/sky/review/", "annotator"),
    ("get", "/projects/sky/exports/", "admin"),
    ("get", "/projects/sky/cameras/", "admin"),
    ("get", "/projects/sky/cameras/{camera}/", "admin"),
    ("get", "/projects/sky/models/", "reviewer"),
    ("get", "/projects/sky/models/{model}/", "reviewer"),
    ("get", "/projects/tle/classes/", "admin"),
    ("get", "/projects/sky/grid/", "observer"),
    ("get", "/projects/sky/team/", "reviewer"),
    ("get", "/projects/fog/checks/", "annotator"),
    ("get", API, "observer"),
    ("patch", API, "admin"),
    ("get", API + "items/ids/", "observer"),
    ("get", API + "items/shown/", "observer"),
    ("get", API + "items/{item}/", "observer"),
    ("get", API + "items/{item}/history/", "observer"),
    ("post", API + "items/gold/", "reviewer"),
    ("post", API + "predictions/", "admin"),
    ("delete", API + "predictions/", "admin"),
    ("get", API + "members/", "admin"),
    ("post", API + "members/", "admin"),
    ("patch", API + "members/{member}/", "admin"),
    ("delete", API + "members/{member}/", "admin"),
    ("get", API + "invitations/", "admin"),
    ("post", API + "invitations/", "admin"),
    ("delete", API + "invitations/{invitation}/", "admin"),
    ("get", API + "agreement/", "reviewer"),
    ("get", API + "people/", "reviewer"),
    ("get", API + "revert/", "admin"),
    ("post", API + "revert/", "admin"),
    ("get", API + "labels/", "observer"),
    ("post", API + "labels/", "admin"),
    ("get", API + "labels/0/", "observer"),
    ("patch", API + "labels/0/", "admin"),
    ("get", API + "items/{item}/heat/", "observer"),
    ("get", API + "items/disputed/", "reviewer"),
    ("get", API + "models/", "reviewer"),
    ("post", API + "models/", "admin"),
    ("get", API + "models/{model}/", "reviewer"),
    ("post", API + "models/{model}/cancel/", "admin"),
    ("get", API + "learning/", "reviewer"),
    ("patch", API + "learning/", "admin"),
    ("post", API + "learning/take-back/", "admin"),
    ("get", "/projects/fog/stations/{station}/history/", "observer"),
    ("get", "/projects/fog/stations/{station}/", "admin"),
    ("get", "/projects/fog/views/{view}/", "admin"),
    ("get", FOG + "stations/", "observer"),
    ("post", FOG + "stations/", "admin"),
    ("get", FOG + "stations/{station}/", "observer"),
    ("patch", FOG + "stations/{station}/", "admin"),
    ("post", FOG + "stations/{station}/views/", "admin"),
    ("post", FOG + "stations/{station}/landmarks/", "admin"),
    ("post", FOG + "stations/{station}/threshold/", "admin"),
    ("post", FOG + "stations/{station}/pictures/", "admin"),
    ("get", FOG + "stations/{station}/report/", "observer"),
    ("get", FOG + "stations/{station}/history/", "observer"),
    ("get", FOG + "views/{view}/", "observer"),
    ("get", FOG + "views/{view}/landmarks/", "observer"),
    ("patch", FOG + "views/{view}/", "admin"),
    ("delete", FOG + "views/{view}/", "admin"),
    ("post", FOG + "views/{view}/landmarks/", "admin"),
    ("delete", FOG + "views/{view}/landmarks/{landmark}/", "admin"),
    ("post", FOG + "views/{view}/references/", "admin"),
    ("delete", FOG + "views/{view}/references/{reference}/", "admin"),
    ("get", FOG + "console/", "observer"),
    ("get", FOG + "scans/", "observer"),
    ("post", FOG + "scans/{scan}/preview/", "annotator"),
    ("post", FOG + "scans/{scan}/reports/", "annotator"),
    ("get", TLE + "images/{image}/picture.jpg", "observer"),
    ("post", TLE + "uploads/", "admin"),
    ("get", TLE + "uploads/{upload}/", "admin"),
    ("post", TLE + "uploads/{upload}/files/", "admin"),
    ("post", TLE + "uploads/{upload}/finish/", "admin"),
    ("get", API + "status/", "observer"),
    ("get", API + "funnel/", "observer"),
    ("get", API + "items/", "observer"),
    ("get", API + "videos/", "observer"),
    ("get", API + "videos/{video}/", "observer"),
    ("get", API + "videos/{video}/trace/", "observer"),
    ("get", API + "videos/{video}/samples/", "observer"),
    ("get", API + "pictures/{sha256}/tsc-20.jpg", "observer"),
    ("post", API + "queue/", "annotator"),
    ("post", API + "queue/release/", "annotator"),
    ("delete", API + "queue/skips/", "annotator"),
    ("post", API + "items/{item}/claim/", "annotator"),
    ("post", API + "actions/", "annotator"),
    ("post", API + "videos/{video}/samples/", "annotator"),
    ("post", API + "videos/upload/", "admin"),
    ("post", API + "videos/{video}/screen/", "admin"),
    ("get", API + "cameras/", "admin"),
    ("post", API + "cameras/", "admin"),
    ("get", API + "cameras/{camera}/", "admin"),
    ("patch", API + "cameras/{camera}/", "admin"),
    ("get", API + "cameras/{camera}/tuning/", "admin"),
    ("post", API + "cameras/{camera}/screen/", "admin"),
    ("get", "/projects/sky/exports/versions/{dataset}/", "admin"),
    ("get", "/projects/sky/exports/versions/{dataset}/against/{dataset}/", "admin"),
    ("get", API + "datasets/", "admin"),
    ("post", API + "datasets/", "admin"),
    ("get", API + "datasets/{dataset}/", "admin"),
    ("get", API + "datasets/{dataset}/card/", "admin"),
    ("get", API + "datasets/{dataset}/changes/", "admin"),
    ("get", "/projects/sky/models/experiments/", "reviewer"),
    ("get", API + "experiments/", "reviewer"),
    ("post", API + "experiments/", "admin"),
    ("get", API + "experiments/{experiment}/", "reviewer"),
    ("get", API + "experiments/{experiment}/report/", "reviewer"),
    ("get", API + "experiments/{experiment}/numbers/", "reviewer"),
    ("post", API + "experiments/{experiment}/cancel/", "admin"),
    ("post", API + "experiments/{experiment}/resume/", "admin"),
    ("delete", API + "experiments/{experiment}/", "admin"),
    ("delete", API + "datasets/{dataset}/", "admin"),
    ("get", "/projects/sky/folders/", "admin"),
    ("get", API + "folders/", "admin"),
    ("post", API + "folders/", "admin"),
    ("get", API + "folders/{folder}/", "admin"),
    ("get", API + "folders/{folder}/refused/", "admin"),
    ("post", API + "folders/{folder}/look/", "admin"),
    ("delete", API + "folders/{folder}/", "admin"),
    ("get", API + "searches/", "admin"),
    ("post", API + "searches/", "admin"),
    ("get", API + "searches/{search}/", "admin"),
    ("get", API + "exports/", "admin"),
    ("post", API + "exports/", "admin"),
    ("get", API + "exports/{export}/", "admin"),
    ("get", API + "exports/{export}/download/", "admin"),
]


def real_routes(project, storm, tle, fog, airport, tmp_path):
    """The table, with ids of things that exist."""
    owner = Member(project, "admin", "owner")
    export = owner.post("exports/", {"format": "csv"}, 201)
    dataset = owner.post("datasets/", {"name": "first"}, 201)["id"]
    run_jobs()
    parts = {"video": storm.pk, "camera": storm.camera_id, "sha256": storm.asset.sha256}
    parts |= {"item": project.items.first().pk, "export": export["id"]}
    parts |= {"invitation": owner.post("invitations/", {"role": "observer"}, 201)["id"]}
    parts |= {"member": Member(project, "observer", "guest").user.memberships.get().pk}
    jobs = [Job.objects.create(state=Job.State.DONE) for _ in range(3)]
    experiment = project.experiments.create(dataset_id=dataset, quick=True, job=jobs[0], measured=0)
    experiment.folder.mkdir(parents=True, exist_ok=True)
    experiment.report_path.touch()
    experiment.numbers_path.touch()
    parts |= {"dataset": dataset, "experiment": experiment.pk}
    parts |= {"folder": project.folders.create(path=str(tmp_path), job=jobs[1]).pk}
    parts |= {"search": project.searches.create(path=str(tmp_path), job=jobs[2]).pk}
    add(tle, write_image(tmp_path / "a.png"))
    Prediction.objects.create(item_id=parts["item"], model=0, heat=b"png")
    parts |= {"model": start_training(project).pk, "upload": begin(tle).pk}
    parts |= {"image": tle.assets.get().sha256}
    view, scan = airport.views.first(), airport.scans.get()
    Member(fog, "observer", "olga").post(f"scans/{scan.pk}/reports/", {"id": str(uuid4())}, 201)
    parts |= {"station": airport.pk, "view": view.pk, "scan": scan.pk}
    parts |= {"landmark": view.landmarks.first().pk, "reference": view.references.get().pk}
    return [(method, address.format(**parts), least) for method, address, least in ROUTES]
