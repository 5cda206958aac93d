"""Generates cudaload's catalog of entry points from NVIDIA's headers."""
