"""From the encoder's vectors to mentions, syntax and the scores of arcs.

Each forward pass is written once, against `ops.Ops`, and runs on torch or on NumPy.
"""
