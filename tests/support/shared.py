"""The public data sets, which are kept beside the checkout and never in it."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("HENGJIAN_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not in ../shared/data")
