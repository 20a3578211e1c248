"""The home that this process serves, which the environment names."""

import functools

from beholder.core.settings import read_settings
from beholder.core.workflows.home import Home


@functools.cache
def home() -> Home:
    return Home(read_settings())
