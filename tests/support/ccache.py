"""The tests' own C++ goes through ccache, so that no file is compiled twice with the same flags."""

from devtools import locate

# With paths taken from the checkout, another build folder or another clone gets the same objects.
SETTINGS = {
    "CCACHE_DIR": str(locate.HOME / "objects"),
    "CCACHE_BASEDIR": str(locate.ROOT),
    "CCACHE_NOHASHDIR": "1",
    "CCACHE_MAXSIZE": "2G",
}


def launcher():
    """The words to put before a compiler: none without ccache."""
    found = locate.program("ccache")
    return [str(found)] if found else []


def for_cmake():
    """The environment of a configure and its builds."""
    return SETTINGS | {"CMAKE_CXX_COMPILER_LAUNCHER": "".join(launcher())}
