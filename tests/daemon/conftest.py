import asyncio

import pytest

from tests.daemon.light_station import LightStation


@pytest.fixture
async def add_station(broker):
    """Starts a `LightStation`, on the test's broker unless it is given a `url`."""
    stations = []

    def add(name="desk", url=None, **options):
        stations.append(LightStation(name, url or broker.url, **options))
        return stations[-1]

    yield add
    await asyncio.gather(*(station.stop() for station in stations))
