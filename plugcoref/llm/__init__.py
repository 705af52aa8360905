"""Coreference as text generation: a language model copies the text and tags its entities."""
