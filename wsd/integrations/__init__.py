"""Thin adapters for other libraries. None is imported unless it is asked for."""
