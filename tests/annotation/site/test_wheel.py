import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

from tests.support.site import until
from tests.support.videos import write_video

ROOT = Path(__file__).parents[3]


def test_the_wheel_serves_and_screens_outside_the_checkout(site, tmp_path):
    def pip(*words):
        subprocess.run([sys.executable, "-m", "pip", "--quiet", *words, "--no-deps"], check=True)

    pip("wheel", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT)
    pip("install", "--target", tmp_path / "installed", *tmp_path.glob("skysift-*.whl"))
    site.environment["PYTHONPATH"] = str(tmp_path / "installed")
    site.command = [str(tmp_path / "installed" / "bin" / "skysift")]
    where = "from annotation.site.settings import STATICFILES_DIRS as d; print(*d)"
    static = subprocess.check_output(
        [sys.executable, "-P", "-c", where], env=site.environment, text=True
    )
    assert Path(static.strip()).is_relative_to(tmp_path)
    # A user's own folder of this name must not be imported by the worker.
    (tmp_path / "labeling").mkdir()
    (tmp_path / "labeling" / "__init__.py").write_text("raise SystemExit")

    shutil.rmtree(site.home)
    video = write_video(tmp_path / "a.mkv", [20])
    site.run("import", "lightning", video, "--project", "sky", "--no-wait")
    site.serve()
    link = site.server.stdout.readline().split()[-1]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert b"Create admin" in direct.open(link).read()
    assert b"Panzoom" in direct.open(f"{site.url}/static/vendor/panzoom/panzoom.es.js").read()
    until(lambda: site.status()["waiting"])
