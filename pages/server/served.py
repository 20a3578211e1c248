"""The home that this process serves, which the environment names."""

import functools

import beholder


@functools.cache
def home() -> beholder.Home:
    return beholder.open()
