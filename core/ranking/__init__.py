"""Choosing what to show, for people and for simulations alike."""
