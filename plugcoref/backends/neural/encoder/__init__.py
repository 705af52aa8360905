"""From a document's words to their vectors, by a pretrained Hugging Face encoder."""
