"""Devices under test, their declared features, and their results side by side."""
