"""The compose file: what it promises, and its own commands run as plain processes."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.servers import Postgres, Redis
from tests.support.site import Site, free_port, need, until
from tests.support.videos import write_video

ROOT = Path(__file__).parents[3]
REQUIRED = {"POSTGRES_PASSWORD": "a-secret", "SKYSIFT_ORIGINALS": "/srv/cameras"}
OURS = ("web", "worker", "gpu-worker")


def services(**variables):
    """With its variables filled in, as compose does it."""

    def value(match):
        name, rule, text = match.groups()
        if rule == "+":
            return text if variables.get(name) else ""
        return variables[name] if rule == "?" else variables.get(name, text)

    written = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    text = re.sub(
        r"\$\{(\w+):([-+?])(.*?)\}", value, yaml.dump(written, default_style='"', width=999)
    )
    return yaml.safe_load(text)


def test_it_has_no_secret_of_its_own_and_opens_only_the_web_port():
    with pytest.raises(KeyError, match="POSTGRES_PASSWORD"):
        services(SKYSIFT_ORIGINALS="/srv/cameras")
    assert "\nPOSTGRES_PASSWORD=\n" in (ROOT / "deploy" / "example.env").read_text()
    found = services(**REQUIRED)
    published = {name: one["ports"] for name, one in found.items() if "ports" in one}
    assert published == {"web": ["127.0.0.1:8000:8000"]}
    assert [name for name, one in found.items() if "profiles" in one] == ["gpu-worker"]
    for name in OURS:
        (originals,) = (one for one in found[name]["volumes"] if "/srv/cameras" in str(one))
        assert originals["read_only"] is True
    assert re.findall(r"^USER (\d+)$", (ROOT / "Dockerfile").read_text(), re.M) == ["10001"]


def test_models_have_a_worker_with_or_without_the_gpu():
    assert services(**REQUIRED)["worker"]["command"].split() == ["skysift", "worker"]
    found = services(**REQUIRED, COMPOSE_PROFILES="gpu")
    assert [found[name]["command"].split()[-1] for name in OURS[1:]] == ["cpu", "gpu"]


def test_its_commands_and_health_checks_work_as_plain_processes(tmp_path, request):
    found = services(**REQUIRED, COMPOSE_PROFILES="gpu", SKYSIFT_URL="https://example.org/sky/")
    write_video(tmp_path / "originals" / "storm.mkv", [20, 60], frames=160)
    with Postgres(fsync="off") as postgres, Redis() as redis:
        # Only addresses differ: all is on loopback, on free ports.
        here = {
            "skysift@postgres:5432/skysift": postgres.url.removeprefix("postgres://"),
            "redis:6379": f"127.0.0.1:{redis.port}",
            "5432": str(postgres.port),
            "6379": str(redis.port),
            "8000": str(free_port()),
            "0.0.0.0": "127.0.0.1",
            "/originals": str(tmp_path / "originals"),
        }

        def local(text):
            return re.sub("|".join(map(re.escape, here)), lambda match: here[match[0]], text)

        environment = {name: local(text) for name, text in found["web"]["environment"].items()}
        site = Site(tmp_path, **environment)
        request.addfinalizer(site.close)

        def healthy(name):
            kind, program, *words = map(local, found[name]["healthcheck"]["test"])
            assert kind == "CMD"
            ours = {"skysift": site.command[0], "python": sys.executable}
            command = [ours.get(program) or need(program, program), *words]
            return not subprocess.run(command, env=site.environment, capture_output=True).returncode

        assert not healthy("web")
        for name in OURS:
            program, *words = shlex.split(local(found[name]["command"]))
            assert (program, found[name]["environment"]) == ("skysift", found["web"]["environment"])
            site.start(*words)
        until(lambda: healthy("web"))
        assert all(map(healthy, found))
        site.run("import", "lightning", "originals", "--project", "sky", "--no-wait")
        until(lambda: site.status()["items"] >= 2)
        assert all(process.poll() is None for process in site.processes)
        redis.stop()
        postgres.stop()
        assert not any(map(healthy, found))
