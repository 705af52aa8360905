"""The mention graph, sets of its arcs, and the approaches that search them."""
