"""For each action that changes data: how a user gets to it, and what it must change."""

from collections.abc import Callable
from dataclasses import dataclass, field

from beholder.core.analysis.ontology import FACES
from beholder.core.workflows.analysis import runs, tagging
from beholder.core.workflows.collections import collections
from beholder.core.workflows.profiles import invitations, profiles
from beholder.core.workflows.sessions import sessions
from beholder.core.workflows.sessions.sessions import Filter
from beholder.core.workflows.studies import lifecycle, participants
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face


@dataclass(frozen=True)
class Scenario:
    action: str
    path: str
    """The page, and what its URL chooses."""
    steps: list
    """A label to click, or (a method of the page, its arguments). The last one is the action."""
    rows: dict[str, int]
    """How many rows each table gains."""
    holds: Callable[[], object] = field(default=lambda: True)
    """True once the action has happened to the right thing."""


def concepts():
    return set(profiles.taught(home(), "ann"))


def own(concept=GUILTY):
    return profiles.require(home(), "ann", concept)


def weights():
    return {edit.text: edit.weight for edit in own().edits}


def session(name):
    return next((each for each in sessions.matching(home(), Filter()) if each.name == name), None)


def states():
    return {each.design.name: each.state for each in lifecycle.every(home())}


def people(study="Older"):
    return {each.pseudonym: each for each in participants.every(lifecycle.named(home(), study))}


def faces():
    return collections.named(home(), "faces")


def estimates():
    return [each.name for each in tagging.estimates(faces())]


SEARCH, CONCEPTS = "?user=ann&collection=faces", "concepts?user=ann&collection=faces&of="
OWN, FIND = (
    CONCEPTS + GUILTY,
    [("enter", "What are you looking for?", GUILTY), ("sees", "Next batch")],
)
OLDER, PEOPLE = [("choose", "Study", "Older")], ("sees", "Personal links as CSV")
MONDAY = [("choose", "User", "Everyone"), ("choose", "Session", "Monday")]
TAGS = "analyzer?run=1&part=Tags"

SCENARIOS = {
    "search": [
        Scenario("add user", "", [("fill", "Your name", "cy"), "Start"], {"users": 1}),
        Scenario(
            "choose group",
            SEARCH,
            [*FIND, "Options", ("toggle", "Start from the group")],
            {},
            lambda: own().uses_group,
        ),
        Scenario(
            "use example",
            SEARCH,
            [*FIND, "Example", ("upload", face(90)), "Add it to this concept"],
            {"marks": 1},
        ),
        Scenario(
            "more like this",
            SEARCH,
            [*FIND, ("on_tile", "More like this")],
            {"profiles": 1, "marks": 1},
        ),
        Scenario(
            "save session",
            SEARCH,
            [*FIND, "Save session", ("fill", "Name", "Tuesday"), "Save and close"],
            {},
            lambda: session("Tuesday").user == "ann",
        ),
    ],
    "concepts": [
        Scenario(
            "add attribute",
            OWN + "&tab=Attributes",
            [("fill", "Add a phrase to pull away from", "a cap"), "Add"],
            {"attribute_edits": 1},
            lambda: weights() == {"a cap": 1},
        ),
        Scenario(
            "reweight attribute",
            OWN + "&tab=Attributes",
            [("slide", "a cap")],
            {"attribute_edits": 1},
            lambda: weights() == {"a cap": 0.05},
        ),
        Scenario(
            "remove attribute",
            OWN + "&tab=Attributes",
            [("sees", "a cap"), "Remove"],
            {"attribute_edits": 1},
            lambda: weights() == {"a cap": 0},
        ),
        Scenario("adopt phrase", OWN + "&tab=In+words", ["a full beard"], {"attribute_edits": 1}),
        Scenario(
            "set threshold",
            OWN + "&tab=Label+everything",
            [("slide", "Call an image relevant")],
            {},
            lambda: own().threshold == 0.01,
        ),
        Scenario("start audit", OWN + "&tab=Label+everything", ["Audit 48 images"], {"rounds": 1}),
        Scenario("give up audit", OWN + "&tab=Label+everything", ["Give up"], {"rounds": -1}),
        Scenario(
            "rename concept",
            CONCEPTS + "c1",
            ["Rename", ("fill", "New name", "one"), "Rename"],
            {},
            lambda: own("c1").name == "one",
        ),
        Scenario(
            "merge concepts",
            CONCEPTS + "c2",
            ["Merge", ("choose", "Merge into", "one"), "Merge these concepts"],
            {"marks": 1},
            lambda: own("c2").name == "one" and "c3" in concepts(),
        ),
        Scenario(
            "delete concept",
            CONCEPTS + GUILTY,
            [("choose", "Concept", "c3"), ("sees", "1 relevant"), "Delete", "Delete this concept"],
            {"profiles": -1, "marks": -1},
            lambda: "c3" not in concepts(),
        ),
    ],
    "sessions": [
        Scenario(
            "name session",
            "sessions",
            [*MONDAY, "Name and notes", ("fill", "Notes", "Noted"), "Save"],
            {},
            lambda: session("Monday").notes == "Noted",
        ),
        Scenario(
            "resume session", "sessions", [*MONDAY, "Resume"], {}, lambda: session("Monday").is_open
        ),
        Scenario(
            "delete session",
            "sessions",
            [
                ("choose", "User", "Everyone"),
                ("choose", "Session", "Friday"),
                "Delete",
                "Delete this session",
            ],
            {"sessions": -1},
            lambda: not session("Friday"),
        ),
        Scenario(
            "import sessions",
            "sessions",
            ["Import", ("upload", "log.json"), "Merge it"],
            {"users": 1, "profiles": 1, "marks": 1, "sessions": 1},
        ),
        Scenario(
            "invite labeller",
            "people",
            [("fill", "A new or existing user's name", "di"), "Make a link"],
            {"users": 1, "invitations": 1},
        ),
        Scenario(
            "revoke labeller",
            "people",
            [("first", "Revoke")],
            {"invitations": -1},
            lambda: "bo" not in [each.user for each in invitations.every(home())],
        ),
    ],
    "studies": [
        Scenario(
            "make links",
            "studies",
            [*OLDER, PEOPLE, "Personal links", "Make links"],
            {"participants": 1, "users": 1},
        ),
        Scenario(
            "exclude participant",
            "studies",
            [
                *OLDER,
                ("choose", "Participant", "P002"),
                "Exclude",
                ("fill", "Reason", "Hasty"),
                "Exclude: P002",
            ],
            {"exclusions": 1},
            lambda: people()["P002"].is_excluded,
        ),
        Scenario(
            "erase participant",
            "studies",
            [
                *OLDER,
                ("choose", "Participant", "P002"),
                ("sees", "Include again"),
                "Withdraw",
                "Erase this",
            ],
            {"participants": -1, "users": -1, "exclusions": -1},
            lambda: "P002" not in people(),
        ),
        Scenario(
            "open or close study",
            "studies",
            [*OLDER, PEOPLE, "Close the study"],
            {},
            lambda: states()["Older"] == "closed",
        ),
        Scenario(
            "save draft",
            "studies",
            [
                ("choose", "Study", "New study"),
                ("fill", "Name", "Pilot"),
                ("fill", "Concepts, one a line", GUILTY),
                "Save as a draft",
            ],
            {"studies": 1},
            lambda: states()["Pilot"] == "draft",
        ),
        Scenario(
            "launch study",
            "studies",
            [
                ("choose", "Study", "Draft"),
                ("sees", "Export the saved design"),
                "Launch",
                "Freeze and launch",
            ],
            {},
            lambda: (states()["Draft"], states()["Pilot"]) == ("open", "draft"),
        ),
        Scenario(
            "delete study",
            "studies",
            [
                ("choose", "Study", "Draft"),
                ("sees", "Close the study"),
                "Delete",
                ("fill", "Type its name to confirm", "draft"),
                "Delete this study",
            ],
            {"studies": -1},
            lambda: "Draft" not in states(),
        ),
    ],
    "analyzer": [
        Scenario(
            "analyse table",
            "analyzer",
            [
                ("choose", "Run", "New run"),
                ("choose", "Collection", "faces"),
                ("upload", "results.csv"),
                "Analyse",
            ],
            {"runs": 1},
        ),
        Scenario(
            "analyse profile",
            "analyzer?collection=faces",
            [
                ("choose", "Run", "New run"),
                ("click", "A profile", "tab"),
                ("choose", "The profile to analyse", "c1"),
                "Analyse this profile",
            ],
            {"runs": 1},
            lambda: "c1 (ann)" in [each.name for each in runs.every(home())],
        ),
        Scenario(
            "keep selection",
            "analyzer?run=1&any=hat",
            ["Kept selections", ("fill", "Keep the present selection as", "Hats"), "Keep"],
            {"selections": 1},
        ),
        Scenario(
            "forget selection",
            "analyzer?run=1",
            ["Kept selections", "Forget it"],
            {"selections": -1},
        ),
        Scenario(
            "estimate by phrase",
            TAGS,
            [("fill", "A phrase", "a cap"), "Add this phrase"],
            {"estimates": 1},
        ),
        Scenario(
            "estimate by profile",
            TAGS,
            [("choose", "The profile to take labels from", "c1"), "Add this profile"],
            {"estimates": 1},
            lambda: "c1, by ann" in estimates(),
        ),
        Scenario(
            "remove estimate",
            TAGS,
            [("first", "Remove")],
            {"estimates": -1},
            lambda: estimates() == ["c1, by ann"],
        ),
        Scenario(
            "use tags",
            TAGS,
            [("upload", "own.csv"), "Use these tags"],
            {},
            lambda: "mine" in collections.tags(faces()).counts,
        ),
        Scenario(
            "use ontology", TAGS, [("upload", "own.ttl"), "Use this ontology"], {"ontologies": 1}
        ),
        Scenario(
            "reset ontology",
            TAGS,
            ["Go back to the one"],
            {"ontologies": -1},
            lambda: tagging.ontology(faces()) == FACES,
        ),
        Scenario(
            "delete run",
            "analyzer?run=1",
            ["Delete", "Delete this run"],
            {"runs": -1},
            lambda: 1 not in [each.id for each in runs.every(home())],
        ),
    ],
    "collections": [
        Scenario(
            "add uploads",
            "collections",
            [("click", "Upload", "tab"), ("upload", face(1)), "Add uploads"],
            {"collections": 1},
            lambda: collections.named(home(), "Uploads").images == 1,
        ),
        Scenario(
            "add folder",
            "collections",
            [("fill", "Folder", "inputs"), "Add folder"],
            {"collections": 1},
            lambda: collections.named(home(), "inputs").images == 2,
        ),
        Scenario(
            "refresh collection",
            "collections",
            [("on_card", "inputs", "Refresh")],
            {},
            lambda: collections.named(home(), "inputs").revision == 2,
        ),
        Scenario(
            "remove collection",
            "collections",
            [("on_card", "inputs", "Remove"), "Remove this collection"],
            {},
            lambda: not collections.exists(home(), "inputs"),
        ),
        Scenario("add sample", "collections", ["Try the faces"], {"collections": 1}),
        Scenario(
            "stop indexing",
            "collections",
            [("on_card", "Cartoon faces", "Stop")],
            {},
            lambda: not collections.named(home(), "Cartoon faces").indexing_run,
        ),
    ],
}

PARTICIPANTS = ["consent", "start session", "finish session", "withdraw", "end preview"]
"""They need a link and no login, so the test goes through them apart."""
CHANGE_NO_DATA = [
    "load design",
    "make rankings again",
    "run query",
    "sign in",
    "simulate",
    "verify study",
]
