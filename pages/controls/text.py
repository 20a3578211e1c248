"""Keeping other people's words from being read as Markdown."""

import re


def plain(text: str) -> str:
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
    # Emoji and icon codes and bare links are found after unescaping; a word joiner breaks them.
    return re.sub(r"(\\:|\\@|www)(?=\S)", "\\g<0>\u2060", escaped)
