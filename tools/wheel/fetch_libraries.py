"""Fetches the static libraries that a wheel's program is linked with: fetch_libraries.py FOLDER

They come from conda-forge, since PyPI has none. FOLDER gets include/, lib/ and licenses/.
"""

import asyncio
import shutil
import sys
from pathlib import Path

import rattler


async def fetch(folder: Path) -> None:
    platform = rattler.Platform.current()
    pins = Path(__file__).with_name(f"libraries-{platform}.txt")
    if not pins.exists():
        raise LookupError(f"no packages are pinned for {platform}")
    gateway = rattler.Gateway(cache_dir=folder / "index")
    records = []
    for line in pins.read_text().splitlines()[1:]:
        name, release, build, digest = line.split()
        # What a package depends on is for its shared library, which is not used.
        wanted = f"{name} =={release} {build}"
        found = await gateway.query(["conda-forge"], [platform], [wanted], recursive=False)
        # rattler holds each download to the hash of its record.
        same = [each for source in found for each in source if each.sha256 == bytes.fromhex(digest)]
        if not same:
            raise LookupError(f"conda-forge has no {wanted} with the SHA-256 in {pins.name}")
        records.append(same[0])

    packages = folder / "packages"
    await rattler.install(records, folder, cache_dir=packages, show_progress=False)
    for licenses in packages.glob("*/info/licenses"):
        name = licenses.parents[1].name
        shutil.copytree(licenses, folder / "licenses" / name, dirs_exist_ok=True)


if __name__ == "__main__":
    asyncio.run(fetch(Path(sys.argv[1])))
