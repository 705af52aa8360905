"""Trains the network, with torch."""
