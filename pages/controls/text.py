"""Keeping other people's words from being read as Markdown."""

import re


def plain(text: str) -> str:
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
    # Links, icon codes and arrows are found after unescaping. An empty span breaks them up, and
    # unlike an invisible character is not copied with the text.
    return re.sub(r"(\\[:@]|www|\\[-<>](?=\\))(?=\S)", r"\g<0>:small[]", escaped)
