"""Raw text: into documents, and out again with its pronouns replaced."""
