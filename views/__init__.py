"""Qt only: the window, its pages and charts. No scoring, no SQL."""
