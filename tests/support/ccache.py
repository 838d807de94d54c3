"""The tests' own C++ goes through ccache, so that no file is compiled twice with the same flags."""

from devtools import locate


def launcher():
    """The words to put before a compiler: none without ccache."""
    found = locate.program("ccache")
    return [str(found)] if found else []


def environment(build):
    """For a compile in that folder, or for a configure of it and its builds."""
    # Paths below the base are taken as relative. So build folders share their objects, or else
    # clones do, where they share their tools through a link.
    base = locate.ROOT if locate.HOME.is_symlink() else build
    return {
        "CCACHE_DIR": str(locate.HOME / "objects"),
        "CCACHE_BASEDIR": str(base),
        "CCACHE_NOHASHDIR": "1",
        "CCACHE_MAXSIZE": "2G",
        "CMAKE_CXX_COMPILER_LAUNCHER": "".join(launcher()),
    }
