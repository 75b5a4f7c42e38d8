"""Cutline's calculations, files and reports. Nothing here imports Qt."""

__version__ = "0.3.0"
