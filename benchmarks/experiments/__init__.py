"""The papers' experiments, which `benchmarks/papers.py` runs."""
