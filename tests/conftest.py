"""SKYSIFT_TEST_POSTGRESQL=1 runs, on a PostgreSQL of their own, the tests that use Django's
database in this process. The others would only do again what they do without it."""

import os

import pytest

ON_POSTGRESQL = bool(os.environ.get("SKYSIFT_TEST_POSTGRESQL"))


def uses_database(test):
    return {"db", "transactional_db"} & {*test.fixturenames} or test.get_closest_marker("django_db")


def pytest_collection_modifyitems(config, items):
    if ON_POSTGRESQL:
        config.hook.pytest_deselected(items=[test for test in items if not uses_database(test)])
        items[:] = filter(uses_database, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if ON_POSTGRESQL and report.skipped:
        report.outcome, report.longrepr = "failed", f"it may not skip: {report.longrepr}"
    return report
