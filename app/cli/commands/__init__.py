"""Each module has `register(program)`, and imports its heavy work only when a command runs."""
