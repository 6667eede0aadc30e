"""Systems with no API (GB/T 45288.2 6.4 b): an operator puts each item to them, and enters the output."""
