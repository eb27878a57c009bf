"""What the doctor and a worker print, and when."""

import select
import socket

from tests.support.site import until


def test_the_doctor_shows_a_check_before_the_next_has_ended(site):
    with socket.create_server(("127.0.0.1", 0)) as broker:
        broker.settimeout(60)
        site.environment["REDIS_URL"] = f"redis://127.0.0.1:{broker.getsockname()[1]}/0"
        doctor = site.start("doctor", "database", "broker", "--json")
        with broker.accept()[0]:
            assert select.select([doctor.stdout], [], [], 0)[0]
            assert '"database"' in doctor.stdout.readline()


def test_a_worker_starts_in_silence_even_as_root(site, capfd):
    site.add_user("ada")
    token = site.run("token", "ada").stdout.strip()
    site.serve()
    until(lambda: site.call(token, "status/")["workers"])
    assert capfd.readouterr().err == ""
