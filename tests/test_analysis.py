"""The Analyzer's maths and hierarchy, against hand counts and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from beholder.core.analysis import accuracy, discovery, questions, rules
from beholder.core.analysis.accuracy import Split, Tally
from beholder.core.analysis.analysis import Analysis, Selection
from beholder.core.analysis.ontology import FACES, Ontology
from beholder.core.errors import BeholderError
from beholder.core.tables.results import Result
from beholder.core.tables.tags import Tags

PREFIX = "@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . "
PHRASES = np.random.default_rng(0).normal(size=(100, 80))
LIGHT = ["Harsh Lighting", "Flash", "Soft_Lighting", "Eyeglasses", "No Eyewear", "Mine"]


def analysis(flags, files=None, correct=None, columns=LIGHT, ontology=FACES):
    tags = Tags.unpacked(columns, {str(n): (own, {}) for n, own in enumerate(flags)})
    files = files or [(file,) for file in tags.files]
    correct = [True] * len(files) if correct is None else correct
    results = [Result(own, None, None, bool(c)) for own, c in zip(files, correct, strict=True)]
    return Analysis(results, tags, Ontology(ontology))


def test_a_tag_selects_its_own_column_and_a_missing_one_is_unknown():
    found = analysis(["110", "010", "001", "0?0", "???"])

    def chosen(**selection):
        return found.selected(Selection(**selection)).tolist()

    assert chosen(any=["harsh_lighting"]) == [1, -1, -1, -1, 0]
    assert chosen(any=["Strong light"]) == [1, 1, -1, 0, 0]
    assert chosen(none=["Strong light"]) == [-1, -1, 1, 0, 0]
    assert chosen(any=["Flash", "Soft Lighting"], none=["Harsh Lighting"]) == [-1, 1, 1, 0, 0]
    assert chosen(all=["Flash", "Harsh Lighting"]) == [1, -1, -1, -1, 0]
    assert found.groups(found.everything)["Lighting"].tally.total == 3
    assert found.nodes["Eyes covered"].tags == found.nodes["Eyewear"].tags == {"Eyeglasses"}
    assert found.nodes["Other tags"].tags == {"Mine"}
    with pytest.raises(BeholderError, match="Did you mean Flash"):
        chosen(any=["flsh"])


def test_a_pair_has_a_tag_if_either_image_has_it_and_lacks_it_if_both_do():
    found = analysis(["10", "01", "00", "??"], [("0", "1"), ("1", "2"), ("2", "3"), ("0", "gone")])
    assert found.selected(Selection(any=["Harsh Lighting"])).tolist() == [1, -1, 0, 1]
    assert found.selected(Selection(none=["Harsh Lighting"])).tolist() == [-1, 1, 0, -1]
    assert found.selected(Selection(all=LIGHT[:2])).tolist() == [1, -1, 0, 0]


def test_in_a_users_ontology_too_a_tag_stays_a_leaf():
    own = PREFIX + ":Flash rdfs:subClassOf :HarshLighting . :HarshLighting rdfs:subClassOf :Light ."
    found = analysis(["10", "01"], ontology=own)
    assert found.nodes["Harsh Lighting"].tags == {"Harsh Lighting"}
    assert found.nodes["HarshLighting (class)"].tags == found.nodes["Light"].tags == set(LIGHT[:2])


@pytest.mark.parametrize(
    ("turtle", "says"),
    [
        (":a rdfs:subClassOf :b . :b rdfs:subClassOf :a .", "under itself"),
        (":a rdfs:subClassOf", "not valid Turtle"),
        (':a rdfs:label "a" .', "no hierarchy"),
        (
            "".join(
                f":{a}{n + 1} rdfs:subClassOf :a{n}, :b{n} . " for n in range(18) for a in "ab"
            ),
            "at most",
        ),
    ],
)
def test_a_bad_ontology_is_refused_with_its_cause(turtle, says):
    with pytest.raises(BeholderError, match=says):
        Ontology(PREFIX + turtle)


@given(*[st.integers(0, 60)] * 4)
def test_intervals_and_tests_are_scipys(right, wrong, other_right, other_wrong):
    group, rest = Tally(right + wrong + 1, right), Tally(other_right + other_wrong, other_right)
    wilson = stats.binomtest(right, group.total).proportion_ci(method="wilson")
    assert group.interval == pytest.approx(wilson, abs=1e-6)
    fisher = stats.fisher_exact([[group.errors, right], [other_wrong, other_right]], "greater")
    assert accuracy.worse([Split(group, rest)] * 2) == pytest.approx(
        [min(2 * fisher.pvalue, 1)] * 2
    )


def test_ratings_follow_their_thresholds():
    counts = [(98, 100), (97, 100), (90, 100), (80, 100), (79, 100), (29, 29)]
    assert tuple(rules.Thresholds().rating(*each) for each in counts) == rules.RATINGS
    with pytest.raises(BeholderError, match="must fall"):
        rules.Thresholds(great=0.5)


@pytest.mark.parametrize(
    ("label", "prediction", "is_same"),
    [
        ("Ann_Lee", "ann lee", True),
        ("yes", "1", True),
        ("3", "3,0", True),
        ("x", "y", False),
        ("0", "", False),
    ],
)
def test_labels_are_compared_as_people_write_them(label, prediction, is_same):
    assert rules.is_correct(label, prediction) is is_same


def made_up(seed, planted):
    """1,500 images with six tags that show in their vectors, and errors on the one at `planted`."""
    random = np.random.default_rng(seed)
    has = random.random((1500, 6)) < 0.15
    vectors = random.normal(size=(1500, 80)) + 4 * has @ np.eye(6, 80)
    correct = random.random(1500) > 0.05 + (0 if planted is None else 0.3 * has[:, planted])
    found = analysis(["".join(map(str, row)) for row in has.astype(int)], correct=correct)
    return found, found.groups(found.everything), vectors, has


def test_errors_planted_on_a_tag_are_found_with_the_tag_and_without_it():
    found, groups, vectors, has = made_up(0, planted=3)
    assert "most trouble with Eyeglasses" in questions.trouble(groups, found.overall).sentence
    assert "hurts most is Eyes covered" in questions.occlusion(groups, found.overall).sentence
    first, *_ = discovery.error_groups(vectors, found.correct, PHRASES)
    assert has[first.members, 3].mean() > 0.7 and first.direction.argmax() == 3


def test_errors_planted_at_random_raise_no_alarm():
    for found, groups, vectors, _ in (made_up(seed, None) for seed in range(12)):
        assert not any(each.is_worse for each in groups.values())
        assert not discovery.error_groups(vectors, found.correct, PHRASES)


def test_two_models_are_compared_on_the_results_that_both_have():
    first = analysis(["1"] * 30 + ["0"] * 9, correct=[True] * 39)
    other = [Result((str(n),), None, None, n >= 12) for n in range(1, 39)]
    answer = questions.better(first, other, ("A", "B"), Selection(any=("Harsh Lighting",)))
    assert "A has 29 of 29 right and B has 18. A is better" in answer.sentence
    assert accuracy.mcnemar(11, 0) == pytest.approx(2 / 2**11)
    assert "could be chance" in questions.better(first, first.results, "AB", Selection()).sentence


def test_a_profiles_lean_is_named_with_its_direction():
    random = np.random.default_rng(0)
    has = random.random((400, 2)) < 0.5
    found = analysis([f"{a:d}{b:d}" for a, b in has.tolist()], columns=["Male", "Young"])
    sentence = questions.leaning(found, random.normal(size=400) - has[:, 1]).sentence
    assert "away from Young" in sentence and "Male" not in sentence and "ethnicity" in sentence


def with_classes(classes, ontology=FACES, columns=(), flags=None):
    facts = {str(n): (flags[n] if flags else "", own) for n, own in enumerate(classes)}
    results = [Result((file,), None, None, True) for file in facts]
    return Analysis(results, Tags.unpacked(columns, facts), Ontology(ontology))


def test_a_lean_is_found_under_any_ontology_and_in_a_column():
    classes = [{"Race": ["ab"[n % 2]]} for n in range(200)]
    flags = [str(n // 100) for n in range(200)]
    found = with_classes(classes, PREFIX + ":a rdfs:subClassOf :b .", ["Male"], flags)
    sentence = questions.leaning(found, np.array([n // 100 + n % 2 for n in range(200)])).sentence
    assert "towards Male" in sentence and "towards Race: b" in sentence
    assert "tags for age to tell" in sentence


def test_a_columns_group_covers_all_of_its_results():
    classes = [{"folder": [f"f{n}"], "a": ["xy"[n % 2]], "b": ["xy"[n // 60]]} for n in range(120)]
    found = with_classes(
        classes, PREFIX + ":f0 rdfs:subClassOf :Mine . :f99 rdfs:subClassOf :Mine ."
    )
    sizes = {name: each.tally.total for name, each in found.groups(found.everything).items()}
    assert sizes["By folder"] == sizes["By a"] == sizes["By b"] == 120
    assert (sizes["Smaller groups by folder"], sizes["Mine"]) == (70, 2)


def test_runs_with_different_true_labels_are_not_compared():
    first = analysis(["1"] * 40)
    first.results = [Result((str(n),), "Ann_Lee", "Ann_Lee", True) for n in range(40)]

    def sentence(label):
        other = [Result((str(n),), label, "Cy", False) for n in range(40)]
        return questions.better(first, other, "AB", Selection()).sentence

    assert "A is better" in sentence("ann lee")
    assert "different true labels for 40 results" in sentence("Bo")
