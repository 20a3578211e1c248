import functools
import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
import time
import zipfile
from http.server import SimpleHTTPRequestHandler

import pytest
from PIL import Image
from torchvision.datasets import OxfordIIITPet

from beholder.core.encoders import engines
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.workflows.collections import (
    collections,
    defining,
    indexing,
    jobs,
    pictures,
)
from beholder.core.workflows.collections.collections import Sample
from beholder.core.workflows.profiles import profiles
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face
from tests.llm_server import serving

pytestmark = pytest.mark.usefixtures("cached")


@pytest.fixture
def lay_out(faces_folder, tmp_path):
    """Writes files under a folder: a face for a number, or else the text."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / "set" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            is_face = isinstance(content, int)
            path.write_bytes(
                (faces_folder / face(content)).read_bytes() if is_face else content.encode()
            )
        return tmp_path / "set"

    return write


def described(name):
    collection = collections.named(home(), name)
    images = list(collections.images_by_path(collection).values())
    return {
        each.file.split("/")[-1]: each for each in pictures.described(home(), images, collection.id)
    }


def finished(collection):
    deadline = time.monotonic() + 120
    while jobs.latest(collection).running and time.monotonic() < deadline:
        time.sleep(0.05)
    return jobs.latest(collection)


def test_bad_files_are_skipped_with_a_reason_and_shift_nothing(lay_out, beholder, faces):
    folder = lay_out(
        {"a.jpg": "no", "b/é.JPG": 7, "c.jpg": 7, "._d.jpg": "", "e.png": 8, "f.txt": ""}
    )
    (folder / "b/loop").symlink_to(folder)
    (folder / "gone.jpg").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.jpg")
    done = beholder.json("add", "mixed", folder)
    reasons = {each["file"]: each["reason"] for each in done["skipped"]}
    assert done["added"] == 2 and list(reasons) == ["a.jpg", "c.jpg", "gone.jpg", "pipe.jpg"]
    assert "not an image" in reasons["a.jpg"] and "b/é.JPG" in reasons["c.jpg"]
    mixed, whole = (
        {
            r["file"]: r["score"]
            for r in beholder.json("search", name, GUILTY, "--stage", 1, "-k", 99)["results"]
        }
        for name in ("mixed", "faces")
    )
    assert mixed == pytest.approx({"b/é.JPG": whole[face(7)], "e.png": whole[face(8)]}, abs=1e-5)


def test_a_refresh_follows_the_folder_and_marks_follow_their_images(lay_out, beholder, mark):
    folder = lay_out({"a.jpg": 1, "b.jpg": 2, "c.jpg": 3})
    beholder("add", "set", folder)
    mark({"a.jpg": "yes"}, collection="set")
    (folder / "a.jpg").rename(folder / "z.jpg")
    (folder / "b.jpg").unlink()
    moved = lay_out({"d.jpg": 4}).rename(folder.with_name("moved"))
    assert "no folder" in beholder.error("add", "set", folder)
    assert len(beholder.files("set", GUILTY)) == 3
    assert [beholder.json("add", "set", moved)["added"] for _ in range(2)] == [1, 0]
    assert sorted(beholder.files("set", GUILTY, "--user", "ann")) == ["c.jpg", "d.jpg"]
    assert "Choose another" in beholder.error("add", "set", lay_out({"other.jpg": 5}))
    collections.remove(collections.named(home(), "set"))
    assert len(profiles.require(home(), "ann", GUILTY).marks) == 1 and (moved / "z.jpg").exists()


def test_indexing_resumes_where_it_stopped(tmp_path):
    for shade in range(12):
        Image.new("RGB", (8, 8), (shade, 0, 0)).save(tmp_path / f"{shade}.png")

    def stop(step, done, total):
        if step.startswith("Embedding") and done:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engines.for_images(Model.CLIP, None), "batch_size", 8)
        with pytest.raises(KeyboardInterrupt):
            indexing.add(home(), "shades", tmp_path, report=stop)
    jobs.resume(home())
    outcome = finished(collections.named(home(), "shades")).outcome
    assert (outcome.added, outcome.images, collections.named(home(), "shades").pending) == (
        4,
        12,
        False,
    )


def test_indexing_that_was_stopped_stays_stopped(lay_out):
    collection = defining.define(home(), "set", lay_out({"a.jpg": 1}))
    jobs.cancel(collection)
    jobs.resume(home())
    assert jobs.latest(collection) is None and collections.named(home(), "set").pending
    jobs.start(collection)
    assert finished(collection).outcome.added == 1


@pytest.mark.parametrize(
    "meanwhile", ["remove", "stop", pytest.param("restore", marks=pytest.mark.sqlite)]
)
def test_indexing_ends_when_its_collection_is_taken_from_it(lay_out, beholder, tmp_path, meanwhile):
    indexing.add(home(), "set", folder := lay_out({"a.jpg": 1}))
    collection = collections.named(home(), "set")
    if meanwhile == "restore":
        beholder("backup", tmp_path / "b.zip")
    acts = [
        {
            "remove": lambda: collections.remove(collection),
            "stop": lambda: jobs.cancel(collection),
            "restore": lambda: beholder("restore", tmp_path / "b.zip", "--yes"),
        }[meanwhile]
    ]
    lay_out({"b.jpg": 2})
    with pytest.raises(BeholderError, match="restored"):
        indexing.add(
            home(), "set", folder, report=lambda step, *_: "Reading" in step and acts.pop()()
        )
    assert list(collections.images_by_path(collection)) == ["a.jpg"]


def test_removing_twice_spares_a_new_collection_of_that_name(lay_out):
    collections.remove(old := defining.define(home(), "set", folder := lay_out({"a.jpg": 1})))
    defining.define(home(), "set", folder)
    with pytest.raises(BeholderError, match="removed"):
        collections.remove(old)
    assert collections.exists(home(), "set")


@pytest.mark.parametrize("is_gone", [False, True])
def test_a_name_follows_its_images_and_not_their_file_names(lay_out, beholder, is_gone):
    years = {f"{2023 + n // 3}/{n % 3}.jpg": n + 1 for n in range(6)}
    root = lay_out(years | {"2023/stray.jpg": 9, "2024/stray.jpg": 9})
    beholder("add", "photos", root / "2023")
    for number, path in enumerate(shutil.copytree(root / "2023", root / "copy").glob("*.jpg")):
        path.rename(path.with_stem(f"renamed {number}"))
    if is_gone:
        shutil.rmtree(root / "2023")
    else:
        with pytest.raises(BeholderError, match="Choose another"):
            defining.define(home(), "photos", root / "copy")
    assert "Choose another" in beholder.error("add", "photos", root / "2024")
    done = beholder.json("add", "photos", root / "copy")
    assert (done["added"], done["images"], done["left"]) == (0, 4, 0)


def test_a_zip_and_its_folder_give_the_same_collection(lay_out):
    used = ["a.HIF", "b.mpo", "download", "P.photoslibrary/originals/c.jpeg"]
    litter = ["#recycle/d.jpg", "@Recycle/e.jpg", "P.photoslibrary/resources/f.jpeg", "g.lrdata/h"]
    files = {name: number for number, name in enumerate(used + litter, 1)}
    folder = lay_out(files | {"i.NEF": "raw", "j.jxl": "xl", "k.jpg": "damaged", "README": "Hi"})
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder))
    damaged = io.BytesIO(packed.getvalue().replace(b"damaged", b"DAMAGED"))
    for each in (
        defining.define(home(), "set", folder),
        defining.upload(home(), "zip", [("a.zip", damaged)]),
    ):
        assert [s.file for s in indexing.refresh(each).skipped] == ["i.NEF", "j.jxl", "k.jpg"]
        assert set(collections.images_by_path(each)) == set(used)


def test_a_limit_keeps_its_images_until_it_is_lifted(lay_out, beholder, mark):
    folder = lay_out({f"{n}.jpg": n for n in range(1, 9)} | {"raw.dng": "raw"})
    beholder("add", "set", folder, "--limit", 4)
    first, *others = described("set")
    mark({first: "yes"}, collection="set")
    lay_out({f"{n}.jpg": n for n in range(9, 60)})
    (folder / "renamed.jpg").write_bytes((folder / first).read_bytes() + b"A longer file")
    (folder / first).unlink()
    assert "--no-limit" in beholder("add", "set", folder)
    assert set(described("set")) == {"renamed.jpg", *others}
    assert "3 images left" in beholder("add", "set", folder, "--limit", 1)
    assert list(described("set")) == ["renamed.jpg"]
    assert beholder.json("add", "set", folder, "--no-limit")["images"] == 59


def test_a_subset_is_random_and_stays_the_same(faces_folder, beholder):
    assert beholder.json("add", "few", faces_folder, "--limit", 10)["added"] == 10
    assert beholder.json("add", "few", faces_folder)["added"] == 0
    assert len(described("few")) == 10 and max(described("few")) > face(20)


@pytest.mark.parametrize("inner", ["", "Images"])
@pytest.mark.parametrize(
    "captions",
    [
        {
            "Flickr8k_text/Flickr8k.token.txt": "1.jpg#0\tA dog, wet .\n1.jpg#1 A pup\n"
            "9.jpg.1#0\tGone\n"
        },
        {"captions.txt": 'image,caption\n1.jpg,"A dog, wet ."\n1.jpg,A pup\n'},
    ],
)
def test_flickr8k_has_its_captions(lay_out, captions, inner):
    indexing.add(home(), "set", lay_out({"Images/1.jpg": 1, "Images/2.jpg": 2} | captions) / inner)
    assert described("set")["1.jpg"].captions == ("A dog, wet .", "A pup")


def test_celeba_has_its_tags(lay_out):
    tags = "3\nBald Wearing_Hat \n1.jpg -1  1\n2.jpg  1 -1\n3.jpg  1  1\n"
    indexing.add(
        home(),
        "set",
        lay_out(
            {
                "img_align_celeba/1.jpg": 1,
                "img_align_celeba/2.jpg": 2,
                "Anno/list_attr_celeba.txt": tags,
            }
        ),
    )
    assert [each.tags for each in described("set").values()] == [("Wearing_Hat",), ("Bald",)]


def test_stanford_dogs_has_its_breeds(lay_out):
    indexing.add(
        home(),
        "set",
        lay_out({"Images/n02085936-Maltese_dog/1.jpg": 1, "Images/n02086240-Shih-Tzu/2.jpg": 2}),
    )
    assert collections.tags(collections.named(home(), "set")).counts == {
        "Maltese dog": 1,
        "Shih-Tzu": 1,
    }


def test_a_bad_tag_table_leaves_no_collection(lay_out, beholder):
    folder = lay_out({"a.jpg": 1, "mine.csv": "file;hat\nb.jpg;yes"})
    assert "none of" in beholder.error("add", "set", folder, "--tags", folder / "mine.csv")
    assert not collections.every(home())
    lay_out({"mine.csv": "file,hat\na.jpg,1\na.jpg,ye"})
    assert "line 3" in beholder.error("add", "set", folder, "--tags", folder / "mine.csv")
    rows = "a.jpg;yes;3,5;pug\na.jpg;N/A;ca. 3;PUG\na.jpg;#REF!;4;pug"
    lay_out({"mine.csv": f"File;Hat;Age;Breed\n{rows}"})
    beholder("add", "set", folder, "--tags", folder / "mine.csv")
    assert described("set")["a.jpg"].tags == ("Hat", "pug")


def test_the_pets_come_through_torchvision_with_their_breeds(lay_out, monkeypatch):
    folder = lay_out(
        {
            "images/Bengal_1.jpg": 1,
            "images/shiba_inu_10.jpg": 2,
            "annotations/trainval.txt": "Bengal_1 1 1 1",
        }
    )
    with serving(functools.partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        resources = []
        for name in ("images", "annotations"):
            with tarfile.open(folder / f"{name}.tar.gz", "w:gz") as archive:
                archive.add(folder / name, name)
            digest = hashlib.md5((folder / f"{name}.tar.gz").read_bytes()).hexdigest()
            resources.append((f"{server.url}/{name}.tar.gz", digest))
        pets = defining.define_sample(home(), Sample.PETS)
        monkeypatch.setattr(OxfordIIITPet, "_RESOURCES", [(f"{server.url}/missing.tar.gz", "")])
        jobs.start(pets)
        assert "Check your connection" in finished(pets).error
        monkeypatch.setattr(OxfordIIITPet, "_RESOURCES", resources)
        jobs.start(pets)
        assert finished(pets).outcome.added == 2
    assert collections.tags(pets).counts == {"Bengal": 1, "cat": 1, "shiba inu": 1}


def test_a_failed_model_download_says_what_to_do(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    command = [sys.executable, "-m", "beholder", "add", "a", tmp_path]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    failed = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert failed.returncode == 1 and failed.stderr.count("\n") == 1
    assert "Could not download CLIP" in failed.stderr and "HF_HOME" in failed.stderr
