"""The Python API: it checks arguments, calls the workflows, and gives their results as tables.

The commands are its clients, and must start quickly. So a method imports what only it needs, and
each table has a way to its plain values that does without pandas.
"""
