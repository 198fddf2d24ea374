"""Measuring a model against labelled scans, and presenting the result."""
