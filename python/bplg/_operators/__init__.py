"""Operators and pipelines that are written in Python: how they are called, checked and differentiated."""
