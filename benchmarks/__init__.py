"""Commands that rerun the figures in docs/benchmarks.md."""
