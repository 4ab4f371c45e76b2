from pathlib import Path

import hypothesis
import pytest

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=12, database=None
)
hypothesis.settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The folder of real files that may not be part of the project."""
    if not SHARED.is_dir():
        pytest.skip("the real test files (../shared/data) are not on this machine")
    return SHARED
