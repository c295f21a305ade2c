import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real third-party files, which the project does not ship."""
    if not os.environ.get("HAWK_TEST_DATA"):
        pytest.skip("HAWK_TEST_DATA does not name the folder of real data files")
    return Path(os.environ["HAWK_TEST_DATA"]).resolve()
