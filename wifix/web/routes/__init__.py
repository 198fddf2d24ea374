"""The HTTP API, one topic a module."""
