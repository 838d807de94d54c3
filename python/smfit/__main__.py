"""The smfit command, which becomes the program."""

import os
import signal
import sys

from smfit._paths import Error, cmake_program, program


def main() -> None:
    try:
        path = program()
    except Error as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    if sys.argv[1:2] == ["flags"]:
        os.environ.setdefault("SMFIT_CMAKE", str(cmake_program()))
    # Python ignores these, which the program and the command of `smfit run` would inherit.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(path, [str(path), *sys.argv[1:]])


if __name__ == "__main__":
    main()
