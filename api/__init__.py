"""The Python API: it checks arguments, calls the workflows, and gives their results as tables.

pandas is imported only when a table is made. The commands start quickly because they use the
plain values behind the tables.
"""
