"""The baseline for a click: the Search page's job in plain Streamlit and scikit-learn.

It runs in a grown collection's folder, and starts from its 200 marks.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import streamlit as st
from sklearn.linear_model import LogisticRegression

from beholder.core.vectors import Floats, top, unit


@st.cache_resource
def load() -> tuple[Floats, int]:
    rows = (line.split(",") for line in Path("200.csv").read_text().splitlines()[1:])
    with closing(sqlite3.connect("plain.db")) as db, db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE marks (image, relevant)")
        marks = [(int(Path(file).stem), mark == "True") for file, mark in rows]
        db.executemany("INSERT INTO marks VALUES (?, ?)", marks)
    vectors = unit(np.load("vectors.npz")["vectors"].astype(np.float32))
    return vectors, len(list(Path("thumbnails").iterdir()))


def next_batch() -> None:
    with closing(sqlite3.connect("plain.db")) as db, db:
        made = [(row, row in state.relevant) for row in state.get("shown", [])]
        db.executemany("INSERT INTO marks VALUES (?, ?)", made)
        rows, relevant = map(list, zip(*db.execute("SELECT * FROM marks"), strict=True))
    weights = LogisticRegression(C=10).fit(vectors[rows], relevant).coef_[0]
    scores = vectors @ weights.astype(np.float32)
    scores[rows] = -np.inf
    state.shown, state.relevant = top(scores, 24).tolist(), set()


state = st.session_state
st.set_page_config(layout="wide")
vectors, thumbnails = load()
if "shown" not in state:
    next_batch()
st.button("Next batch", on_click=next_batch)
for start in range(0, 24, 8):
    for at, column in enumerate(st.columns(8), start):
        column.image(f"thumbnails/{state.shown[at] % thumbnails}.jpg")
        column.button("Relevant", str(at), on_click=state.relevant.add, args=[state.shown[at]])
