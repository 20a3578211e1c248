"""Runs, from users' files to answers and RDF."""

import shutil
from http.server import BaseHTTPRequestHandler

import pytest
from pyoxigraph import RdfFormat, Store

from beholder.core import limits
from beholder.core.analysis import sparql
from beholder.core.analysis.analysis import Selection
from beholder.core.analysis.rules import Thresholds
from beholder.core.errors import BeholderError
from beholder.core.workflows.analysis import analyzer, runs, tagging
from beholder.core.workflows.collections import collections, indexing
from beholder.core.workflows.profiles import profiles
from beholder.pages.server.served import home
from tests.conftest import FACES, GUILTY, face
from tests.llm_server import serving

PEOPLE = ["Ann_Lee", "Ann_Lee", "Bo_Ek", "Bo_Ek"]
LFW_TAGS = (
    "# LFW Attribute descriptions\n#\tperson\timagenum\tBald\tHarsh Lighting\n"
    "Ann Lee\t1\t-0.4\t1.2\nAnn Lee\t2\t-2\t-0.1\nBo Ek\t1\t0.3\t0.01\n"
)


@pytest.fixture
def analyze(beholder, tmp_path):
    def run(text, *options, collection="lfw", name="results.txt", fails=False):
        (tmp_path / name).write_text(text)
        ask = beholder.error if fails else beholder.json
        return ask("analyze", collection, tmp_path / name, *options)

    return run


@pytest.fixture
def lfw(cached, faces_folder, tmp_path):
    for n, person in enumerate(PEOPLE):
        (tmp_path / "lfw" / person).mkdir(parents=True, exist_ok=True)
        shutil.copy(
            faces_folder / face(n + 1), tmp_path / f"lfw/{person}/{person}_000{n % 2 + 1}.jpg"
        )
    (tmp_path / "lfw_attributes.txt").write_text(LFW_TAGS)
    indexing.add(home(), "lfw", tmp_path / "lfw")


@pytest.fixture
def fails_on_hats(faces, analyze, tagged):
    rows = (
        f"{face(n)},a,{'b' if face(n) in tagged['hat'] else 'a'}\n" for n in range(1, FACES + 1)
    )
    analyze("image,label,prediction\n" + "".join(rows), collection="faces")
    return analyzer.opened(runs.every(home())[0])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (
            "Image;Prediction\nann_lee_0001.jpg;ann lee\nAnn_Lee_0002;Bo_Ek\nx.jpg;Bo_Ek\n"
            "Bo_Ek\\Bo_Ek_0001.jpg;Ann_Lee\nBo_Ek_0002.jpg;Bo Ek",
            [],
        ),
        (
            "\nAnn_Lee\t1\tAnn_Lee\nAnn_Lee\t2\tBo_Ek\nCy\t1\tCy\nBo_Ek\t1\t\nBo Ek\t2\tBo_Ek",
            ["--columns", "image,number,prediction"],
        ),
        (
            "name,number,correct\nAnn_Lee,1,TRUE\nAnn_Lee,2,no\nAnn_Lee,2,yes\nBo_Ek,1,0\nBo_Ek,2,1",
            [],
        ),
    ],
)
def test_results_are_counted_however_they_are_written(lfw, analyze, text, options):
    def counts(*selection):
        found = analyze(text, *options, *selection)
        return found["total"], found["correct"]

    assert counts() == (4, 2) and counts("--any", "strong light") == (2, 1)
    assert counts("--not", "Bald") == (2, 1) and counts("--all", "Bald", "--all", "Bo Ek") == (1, 0)
    (run,) = runs.every(home())
    assert [each.line for each in run.unmatched] == [4]


def test_pairs_without_a_header_need_their_columns_named(lfw, analyze, beholder):
    text = "Ann_Lee\t1\tAnn_Lee\t2\tTRUE\r\nAnn_Lee\t2\tBo_Ek\t1\tFALSE"
    columns = analyze(text, fails=True).split()[-1]
    assert columns == "image,number,other-image,other-number,correct" and not runs.every(home())
    assert analyze(text, "--columns", columns)["correct"] == 1
    assert analyze(text, "--columns", columns.replace("correct", "prediction"))["correct"] == 2
    compared = beholder.json(
        "analyze", "lfw", "results", "--against", "results (2)", "--any", "Bald"
    )
    assert "has 0 of 1 right and results (2) has 1" in compared["answers"]["against"]["sentence"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("image,label,prediction\nAnn_Lee_0001.jpg,Ann,0\nBo_Ek_0001.jpg,Bo,1", "same words"),
        ("image,label,prediction\nAnn_Lee_0001.jpg,1,1.0\nBo_Ek_0001.jpg,0,0.02", "are scores"),
        ("image,prediction\nAnn_Lee_0001.jpg,7", "no true labels"),
        ("image,correct\nAnn_Lee_0001.jpg,perhaps", "line 2"),
        ("image,label,prediction\nAnn_Lee_0001.jpg,#N/A,a", "no true labels"),
        ("image,correct\nx.jpg,1", "no image x.jpg"),
    ],
)
def test_a_bad_table_of_results_is_refused_with_its_cause(lfw, analyze, text, says):
    assert says in analyze(text, fails=True) and not runs.every(home())


def test_a_tag_can_be_the_truth_and_a_run_follows_moved_files(lfw, analyze, beholder, tmp_path):
    text = "file,pred\nAnn_Lee_0001.jpg,0\nBo_Ek_0001.jpg,1\nBo_Ek_0002.jpg,1"
    found = analyze(text, "--truth", "bald")
    assert (found["total"], found["correct"], len(found["unmatched"])) == (2, 2, 1)
    (tmp_path / "lfw/Bo_Ek").rename(tmp_path / "lfw/Moved")
    indexing.add(home(), "lfw", tmp_path / "lfw")
    assert beholder.json("analyze", "lfw", "results", "--any", "Moved")["total"] == 1


def test_hidden_trouble_is_found_in_the_embeddings_and_put_into_words(fails_on_hats):
    first = fails_on_hats.discovery.answer.evidence[0]
    assert "hat" in first["in words"] and first["like the tag"] == "hat"


def test_estimates_and_kept_selections_join_the_tags(fails_on_hats, mark, tagged):
    collection = collections.named(home(), "faces")
    mark({face(n): face(n) in tagged["beard"] for n in range(1, 60)}, concept="bearded")
    tagging.estimate_by_profile(collection, profiles.require(home(), "ann", "bearded"))
    tagging.estimate_by_phrase(collection, "wearing a hat", 0.1)
    tagging.keep_selection(
        collection, "Mine", Selection(all=("bearded, by ann (estimate)", "beard"))
    )
    opened = analyzer.opened(fails_on_hats.run)
    hats = opened.analysis.groups(opened.analysis.everything)["wearing a hat (estimate)"].tally
    assert hats.total == 10 and hats.errors >= 7
    chosen = opened.analysis.selected(opened.selections()["Mine"]) == 1
    assert chosen.sum() >= 0.8 * len(tagged["beard"])
    profiles.delete(profiles.require(home(), "ann", "bearded"))
    assert not analyzer.opened(fails_on_hats.run).selections()


def test_a_profile_is_scored_on_marks_that_it_has_not_seen(faces, mark, beholder, tagged):
    mark({face(n): face(n) in tagged["beard"] for n in range(1, 81)}, concept="bearded")
    mark({face(n): n % 7 < 3 for n in range(1, 81)})
    learned, noise = (
        beholder.json("analyze", "faces", c, "--user", "ann") for c in ("bearded", GUILTY)
    )
    assert learned["total"] == 80 and learned["accuracy"] > 0.9 and noise["accuracy"] < 0.7
    assert "Too few images have tags for sex" in noise["answers"]["leaning"]["sentence"]
    run = runs.every(home())[0]
    mark({face(90): "yes"})
    assert "Analyse the profile again" in analyzer.opened(run).leaning().sentence


def test_a_kept_selection_is_replaced_only_on_request(lfw):
    collection, bald = collections.named(home(), "lfw"), Selection(any=("Bald",))
    tagging.keep_selection(collection, "Mine", bald)
    with pytest.raises(BeholderError, match="Mine is kept already"):
        tagging.keep_selection(collection, "mine", Selection())
    assert tagging.selections(collection) == {"Mine": bald}
    tagging.keep_selection(collection, "mine", Selection(), replace=True)
    assert tagging.selections(collection) == {"mine": Selection()}
    tagging.forget_selection(collection, "mine")
    assert not tagging.selections(collection)


def test_the_graph_holds_what_the_rules_derive(fails_on_hats, tagged):
    def rows(query):
        return fails_on_hats.sparql(query, Thresholds()).rows

    assert rows(sparql.EXAMPLES["The commonest confusions"]) == [["a", "b", len(tagged["hat"])]]
    assert rows(sparql.EXAMPLES["Errors with eyewear and no hat"]) == []
    assert rows(sparql.EXAMPLES["Errors by occluded region"])[0] == [
        "Crown covered",
        len(tagged["hat"]),
    ]
    assert rows('ASK { ?g rdfs:label "Wearables" ; bh:rating "bad" }') == [[True]]
    exported = Store()
    exported.load(fails_on_hats.turtle(Thresholds()), RdfFormat.TURTLE)
    assert rows("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }") == [[len(exported)]]
    assert rows('SELECT * { VALUES (?a ?b) { (1 1) (0.5 "x") } }') == [[1, "1"], [0.5, "x"]]


def test_sparql_reads_only_stays_here_and_is_stopped(fails_on_hats, monkeypatch):
    asked = []

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.path)
            self.send_error(404)

    with serving(Endpoint) as server:
        for query in (
            f"SELECT * {{ SERVICE <{server.url}> {{ ?s ?p ?o }} }}",
            f"ASK {{ ?s ?p 1.sErViCe SILENT<{server.url}>{{ ?s ?p ?o }} }}",
        ):
            with pytest.raises(BeholderError, match="without SERVICE"):
                fails_on_hats.sparql(query, Thresholds())
        for query in (
            f"ASK {{ \\u0053ERVICE <{server.url}> {{ ?s ?p ?o }} }}",
            f"PREFIX : <{server.url}> PREFIX service: <urn:x> ASK {{ service:a {{ ?s ?p ?o }} }}",
            f"LOAD <{server.url}>",
            "DELETE WHERE { ?s ?p ?o }",
            'ASK { "a service" ',
        ):
            with pytest.raises(BeholderError, match="not a valid SELECT"):
                fails_on_hats.sparql(query, Thresholds())
    assert not asked
    dog = fails_on_hats.sparql('SELECT ("a service dog" AS ?service) {}', Thresholds())
    assert dog.rows == [["a service dog"]]
    monkeypatch.setattr(limits, "SPARQL_SECONDS", 1)
    with pytest.raises(BeholderError, match="stopped"):
        fails_on_hats.sparql("SELECT (COUNT(*) AS ?n) {?a ?b ?c.?d ?e ?f.?g ?h ?i}", Thresholds())
