"""Predicting many documents: past bad ones, on several workers, and on from where a run stopped."""
