"""The torch backend. Import it through `extras.require`, which explains a missing extra."""
