"""What a lab does, the record of it, and the command line. No Qt."""
