import pytest

from tests.surfaces.processes import Home


@pytest.fixture
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def home_on(tmp_path):
    def made(database, name="on", space="default"):
        config = f'[kernel]\ndatabase = "{database}"\nspace = "{space}"\n'
        return Home(tmp_path / name, f'{config}[planner]\ntimezone = "Europe/Berlin"\n')

    return made
