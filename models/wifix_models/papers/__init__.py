"""The two papers' methods and their baselines, as locators that a model file can hold."""

from wifix_models.papers.fitting import METHODS, Locator, fit

__all__ = ["METHODS", "Locator", "fit"]
