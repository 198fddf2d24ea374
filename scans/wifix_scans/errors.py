"""The root of every error that users are meant to read."""


class WifixError(Exception):
    """A problem whose message names the cause; the command line prints it without a traceback."""


class BadScanError(WifixError, ValueError):
    """A message or a record that is not a valid scan."""
