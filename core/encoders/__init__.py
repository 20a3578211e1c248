"""Encoders: their specs, and the engines that turn pictures and texts into vectors."""
