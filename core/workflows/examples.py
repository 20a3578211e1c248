"""An image, chosen or uploaded, that starts a concept or joins one."""

import hashlib
import itertools
from pathlib import PureWindowsPath

from core import limits
from core.errors import BeholderError
from core.files import written_whole
from core.images import decoding
from core.judgment import Judgment
from core.workflows import marking, pictures, profiles
from core.workflows.home import home, writing


def keep_upload(name: str, content: bytes) -> str:
    """Gives the image's hash."""
    if len(content) > limits.IMAGE_BYTES:
        raise BeholderError(f"{name} is larger than {limits.IMAGE_BYTES // 10**6} MB.")
    image = hashlib.sha256(content).hexdigest()
    path = home().example(image)
    with written_whole(path, precious=True) as file:
        file.write(content)
    try:
        picture = decoding.open_picture(path, decoding.THUMBNAIL_SIDE)
    except BeholderError as problem:
        path.unlink()
        raise BeholderError(f"{name}: {problem}.") from None
    pictures.keep_thumbnail(image, decoding.thumbnail(picture))
    return image


def join(user: str, concept: str, image: str) -> None:
    marking.put(user, concept, {image: Judgment.RELEVANT}, "example")


def start(user: str, image: str, file: str | None = None) -> str:
    """A concept with the image in the place of words. Gives its name."""
    title = f"Like {PureWindowsPath(file or pictures.file_names([image])[image]).name}"
    for name in itertools.chain([title], (f"{title} ({n})" for n in itertools.count(2))):
        if (taken := profiles.find(user, name)) is None or taken.example == image:
            break
    with writing() as db:
        profiles.profile_row(db, user, name).example = image
    join(user, name, image)
    return name
