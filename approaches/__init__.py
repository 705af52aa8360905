"""The built-in approaches. They use the public API alone, and are found through entry points."""
