"""Operators and pipelines that are written in Python: traced, printed as C++, and compiled."""
