import pytest

from tests.model_server import scripted_model


@pytest.fixture
def model(settings):
    with scripted_model(settings) as server:
        yield server
