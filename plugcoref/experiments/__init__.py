"""Running one model under several protocols or settings."""
