"""Structures over a graph: an approach's parts are called here, and what they return is checked."""
