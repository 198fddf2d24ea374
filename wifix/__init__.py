"""Wi-Fi indoor positioning."""
