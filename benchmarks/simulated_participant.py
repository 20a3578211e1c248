"""A simulated participant, who goes through the workflows that serve real ones."""

from collections.abc import Callable

from beholder.core.judgment import Judgment
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.profiles.marking import MarkEvent
from beholder.core.workflows.studies import participants, taking_part
from beholder.core.workflows.studies.lifecycle import Study
from beholder.core.workflows.studies.participants import Participant
from beholder.core.workflows.studies.taking_part import Screen
from beholder.db import base, lookup, study_models
from beholder.pages.server.served import home


def behind(token: str) -> str | Judgment:
    """What a person would see: the item's file, or the mark that an attention check asks for."""
    with home().reading() as db:
        item = lookup.one(db, study_models.Item, token=token)
    if item is None:
        raise LookupError(token)
    return (
        pictures.file_names(home(), [item.image])[item.image]
        if item.image
        else Judgment(item.expected or "")
    )


def take_session(
    study: Study, person: Participant, judge: Callable[[str], Judgment], milliseconds: int = 1500
) -> Participant:
    taking_part.start_session(person)
    take_screens(study, person, judge, milliseconds)
    taking_part.finish_session(study, person, {each.text: 3 for each in study.design.questions})
    return participants.named(study, person.pseudonym)


def take_screens(
    study: Study, person: Participant, judge: Callable[[str], Judgment], milliseconds: int = 1500
) -> None:
    while isinstance(screen := taking_part.step(study, person), Screen):
        events = [
            MarkEvent(
                id=base.random_id(),
                profile=person.token,
                image=item,
                judgment=seen if isinstance(seen := behind(item), Judgment) else judge(seen),
                milliseconds=milliseconds,
            )
            for item in screen.items
        ]
        taking_part.record(home(), events)
        taking_part.finish_screen(home(), screen)
