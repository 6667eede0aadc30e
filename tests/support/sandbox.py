import pytest

from engines.sandbox.running import sandbox_fault

_FAULT = sandbox_fault()

needs_sandbox = pytest.mark.skipif(bool(_FAULT), reason=f"there is no sandbox here: {_FAULT}")
