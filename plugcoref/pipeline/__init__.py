"""Runs the stages in order for any backend, and reads and writes the model file."""
