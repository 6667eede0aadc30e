"""Each module lists metrics in METRICS, and imports a heavy library only where it computes."""
