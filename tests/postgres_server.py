"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from benchmarks.app_server import vacant_port

PATH = os.pathsep.join([*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]])
INSTALLED = shutil.which("initdb", path=PATH)


@contextmanager
def running():
    """Gives a function that makes an empty database and returns its URL."""
    user, port = "postgres" if os.geteuid() == 0 else None, vacant_port()  # It refuses root.
    as_user = ["setpriv", f"--reuid={user}"] if user else []
    url = f"postgresql://tests@127.0.0.1:{port}"

    def run(name, *arguments):
        command = [Path(INSTALLED).with_name(name), "-D", "data", *arguments]
        subprocess.run([*as_user, *command], cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def new_database():
        with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := f'home_{uuid.uuid4().hex}')}")
        return f"{url}/{name}"

    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "tests", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        options = f"-F -N 1000 -h 127.0.0.1 -p {port} -k {folder}"
        run("pg_ctl", "start", "-l", "log", "-o", options)
        try:
            yield new_database
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
