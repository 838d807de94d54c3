"""Fetches the static libraries that a wheel's program is linked with: fetch_libraries.py FOLDER

They come from conda-forge, since PyPI has none. FOLDER gets include/, lib/ and licenses/.
"""

import asyncio
import shutil
import sys
from pathlib import Path

import rattler

# libarchive's release is fixed, because stand_ins.cpp must define what it calls.
PACKAGES = (
    "libarchive ==3.8.9",
    "bzip2 >=1.0.8",
    "liblzma-static >=5.8",
    "lz4-c-static >=1.9.4",
    "lz4-c >=1.9.4",
    "zlib >=1.3",
    "zstd-static >=1.5.7",
    "zstd >=1.5.7",
)


async def fetch(folder: Path) -> None:
    gateway = rattler.Gateway(cache_dir=folder / "index")
    platform = rattler.Subdir.current()
    records = []
    for package in PACKAGES:
        # What a package depends on is for its shared library, which is not used.
        found = await gateway.query(["conda-forge"], [platform], [package], recursive=False)
        offered = [record for source in found for record in source]
        if not offered:
            raise LookupError(f"conda-forge has no {package} for {platform}")
        records.append(max(offered, key=lambda record: (record.version, record.build_number)))

    packages = folder / "packages"
    await rattler.install(records, folder, cache_dir=packages, show_progress=False)
    for licenses in packages.glob("*/info/licenses"):
        name = licenses.parents[1].name
        shutil.copytree(licenses, folder / "licenses" / name, dirs_exist_ok=True)


if __name__ == "__main__":
    asyncio.run(fetch(Path(sys.argv[1])))
