"""The path by which users name the Udapi block, which is in integrations/udapi.py."""

from ..registry import load_view

Resolve = load_view("udapi_block")
