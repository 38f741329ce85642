"""One file for each section of the benchmark; run.py finds them."""
