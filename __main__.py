"""The `beholder` command."""

from beholder.core import own_process


def main() -> None:
    own_process.settle()
    from beholder.cli.app import run

    run()


if __name__ == "__main__":
    main()
