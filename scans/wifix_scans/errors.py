"""The root of every error that users are meant to read."""


class WifixError(Exception):
    """A problem whose message names the cause; the command line prints it without a traceback."""


class BadScanError(WifixError, ValueError):
    """A message or a record that is not a valid scan."""


class FileError(WifixError, ValueError):
    """A file that cannot be read, or could be read in two ways."""

    def __init__(self, source: str, cause: str, line: int | None = None) -> None:
        super().__init__(source, cause, line)
        self.source, self.cause, self.line = source, cause, line

    def __str__(self) -> str:
        return f"{self.source}{f', line {self.line}' if self.line else ''}: {self.cause}"


class EmptyFileError(FileError):
    """A file with nothing in it to read."""
