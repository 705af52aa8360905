"""What scores the arcs, or writes the answer: each with its settings, training and restoring."""
