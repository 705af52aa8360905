"""The model file: its archive, its typed configuration, and the upgrade of older versions."""
