"""`train`, `load` and `Model`: the one path that commands, workers and integrations all take."""
