"""All that training does for any backend: examples, features, dev scores and the finished model."""
