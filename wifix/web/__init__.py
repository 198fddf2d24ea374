"""The live map and the HTTP API."""
