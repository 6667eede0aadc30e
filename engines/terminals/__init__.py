"""Phones and other terminals (T/TAF 254): observations, timing from recordings, noise, and clause 6."""
