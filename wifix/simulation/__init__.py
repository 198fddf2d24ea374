"""A simulated airport departure floor, for the demo, the tests and the papers' experiments."""

from wifix.simulation.passengers import Passenger
from wifix.simulation.terminal import Terminal

__all__ = ["Passenger", "Terminal"]
