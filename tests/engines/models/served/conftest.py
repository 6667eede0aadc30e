import pytest

from tests.support.media_server import MediaServer


@pytest.fixture
def media_server():
    with MediaServer() as running:
        yield running
