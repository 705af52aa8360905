"""Follows people through English text: their names, their gender, and who speaks to whom."""
