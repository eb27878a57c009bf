"""Schemathesis sends every endpoint what its schema allows, and what it does not."""

import os
import re

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given, settings
from knox.models import get_token_model
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from annotation.core.endpoints import ProjectEndpoint
from tests.support.routes import ROUTES

EXAMPLES = int(os.environ.get("SKYSIFT_TEST_EXAMPLES", 20))  # for each endpoint, in each mode


@pytest.fixture
def api(routes, admin):
    admin.user.is_superuser = True
    admin.user.save()
    token = get_token_model().objects.create(admin.user)[1]
    schema = schemathesis.openapi.from_dict(admin.client.get("/api/v1/schema/?format=json").json())
    schema.app = get_wsgi_application()
    return schema, {"Authorization": f"Token {token}"}


def real_parameters(path, routes):
    """Those of an address that exists, or nearly every request would end in a 404."""
    pattern = re.escape(path).replace(r"\{id\}", r"(?P<id>\d+)")
    pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+?)", pattern)
    found = (re.fullmatch(pattern, address) for _, address, _ in routes)
    return next((match.groupdict() for match in found if match), None)


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_no_input_gives_a_server_error_or_an_undescribed_answer(api, routes, mode):
    schema, headers = api
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > len(ROUTES) / 2
    faults = []
    # Deleting comes last, and revoking the token last of all.
    for operation in sorted(
        operations, key=lambda one: (one.method == "delete", "{slug}" not in one.path)
    ):
        if mode.is_negative and not (len(operation.body) or len(operation.query)):
            continue  # only its address could be wrong, which the next test tries
        real = real_parameters(operation.path, routes)

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(mode))
        def send(case):
            case.path_parameters = real or case.path_parameters  # noqa: B023
            case.headers, case.cookies = {}, {}
            case.call_and_validate(
                headers=headers, checks=[not_a_server_error, response_schema_conformance]
            )

        try:
            send()
        except BaseException as fault:
            faults.append(
                f"{operation.label}: {type(fault)} {fault} {getattr(fault, 'exceptions', '')}"[:900]
            )
    assert not faults, "\n\n".join(faults)


def test_an_impossible_id_is_not_found(routes, admin, tle, fog):
    for project in tle, fog:
        project.memberships.create(user=admin.user, role="admin")
    for method, address, _ in routes:
        if (huge := re.sub(r"/\d+/", f"/{10**30}/", address)) != address:
            assert getattr(admin.client, method)(huge).status_code == 404, huge


def test_every_call_says_what_it_is_for(admin):
    paths = admin.client.get("/api/v1/schema/?format=json").json()["paths"]
    about = {
        (path, method): call.get("description")
        for path in paths
        for method, call in paths[path].items()
    }
    assert [call for call in about if about[call] in (None, ProjectEndpoint.__doc__)] == []
