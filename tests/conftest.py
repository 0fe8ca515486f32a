"""What holds for the whole test run."""

import os

import pytest

from clusterbook.warm_up import compile_kernels

# Tests compare English wording, whatever language the machine speaks.
os.environ["LC_ALL"] = "C.UTF-8"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """`.ci/run` installs every outside tool, so there a skipped test is a failure."""
    report = yield
    if report.skipped and os.environ.get("CLUSTERBOOK_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped where nothing may be: {report.longrepr[2]}"
    return report


def pytest_sessionstart(session):
    """Compile once, before any worker starts, so that no test's output depends on which ran first."""
    if not hasattr(session.config, "workerinput"):
        compile_kernels()
