"""What exists only so that plugins and command lines written for cort run."""
