"""Error analysis."""
