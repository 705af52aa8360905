"""Names for entities, and text with those in place of pronouns."""
